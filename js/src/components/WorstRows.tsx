import { useState } from "preact/hooks";
import { useAnswer } from "../kernel";
import type { Model } from "../model";
import type { RowsPage } from "../payload";
import { Notice } from "./parts";

interface Props {
  model: Model;
  sliceKey: string;
}

export function WorstRows({ rows, ...props }: Props & { rows: string }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="mdn-subtitle" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>Worst rows</b> <span class="mdn-quiet">among the selected {rows}</span>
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
      disabled={to < 0 || to >= answer.pages}
      onClick={() => setWanted({ sliceKey, page: to })}
    >
      {text}
    </button>
  );
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div class="mdn-scroll" tabIndex={0} aria-busy={stale}>
        <table class="mdn-table mdn-rows" aria-label="Worst rows">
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
          Page {answer.page + 1} of {answer.pages}
        </span>
        {turn("Previous", page - 1)}
        {turn("Next", page + 1)}
      </p>
    </>
  );
}
