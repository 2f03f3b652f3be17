import type { Section } from "../payload";
import { Lines } from "./parts";
import { Cell, Row, Table } from "./Table";

/** The columns that the candidate was given otherwise, as in `report.input_changes`. */
export function Inputs({ of: { title, headers, rows, lines } }: { of: Section }) {
  const row = ([label, ...cells]: string[], heading: boolean) => (
    <Row key={label} heading={heading} label={heading ? label : <b>{label}</b>}>
      {cells.map((text, index) => (
        <Cell key={index} role={heading ? "columnheader" : "cell"}>
          {text}
        </Cell>
      ))}
    </Row>
  );
  return (
    <>
      <p class="mdn-quiet mdn-subtitle">{title}, most harmful first.</p>
      {rows.length > 0 && (
        <Table label={title} class="mdn-inputs">
          {row(headers, true)}
          {rows.map((cells) => row(cells, false))}
        </Table>
      )}
      <Lines of={lines} />
    </>
  );
}
