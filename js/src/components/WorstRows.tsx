import { useState } from "preact/hooks";
import { count, counted } from "../format";
import { useAnswer } from "../kernel";
import type { Model } from "../model";
import type { RowsPage } from "../payload";
import { Notice } from "./parts";

interface Props {
  model: Model;
  sliceKey: string;
}

export function WorstRows(props: Props) {
  const [open, setOpen] = useState(false);
  return (
    <details class="mdn-subtitle mdn-worst" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>Worst rows</b> <span class="mdn-quiet">among all rows that meet the conditions</span>
      </summary>
      {open && <Pages {...props} />}
    </details>
  );
}

function Pages({ model, sliceKey }: Props) {
  const [wanted, setWanted] = useState({ sliceKey, page: 0 });
  const page = wanted.sliceKey === sliceKey ? wanted.page : 0;
  const { answer, stale, problem } = useAnswer<RowsPage>(model, {
    kind: "rows",
    key: sliceKey,
    page,
  });
  if (problem) return <Notice alert>{problem}</Notice>;
  if (!answer) return <p class="mdn-empty">Asking the kernel…</p>;
  if (!answer.pages) return <p class="mdn-empty">No rows meet these conditions.</p>;

  const turn = (text: string, to: number) => (
    <button
      type="button"
      aria-disabled={to < 0 || to >= answer.pages}
      onClick={() => to >= 0 && to < answer.pages && setWanted({ sliceKey, page: to })}
    >
      {text}
    </button>
  );
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div class="mdn-scroll" tabIndex={0} aria-busy={stale}>
        <table class="mdn-rows" aria-label="Worst rows">
          <thead>
            <tr>
              {answer.columns.map((name, column) => (
                <th key={column}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {answer.cells.map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="mdn-pager">
        <span class="mdn-quiet" role="status">
          {counted(answer.rows, "row")} · page {count(answer.page + 1)} of {count(answer.pages)}
        </span>
        {turn("Previous", page - 1)}
        {turn("Next", page + 1)}
      </p>
      {answer.features_left_out > 0 && (
        <p class="mdn-quiet">
          This leaves out {counted(answer.features_left_out, "feature")}. <code>report.rows</code>{" "}
          has them all.
        </p>
      )}
    </>
  );
}
