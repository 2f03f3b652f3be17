import { useRef } from "preact/hooks";
import type { Editor } from "../editor";
import { counted, percent } from "../format";
import { statusTone } from "../gate";
import type { Overview } from "../payload";
import { rowsOf, theRows } from "../rows";
import { suiteStanding } from "../standing";
import { kindOf, tolerance, toleranceOf } from "../tolerances";
import { CheckCard } from "./CheckCard";
import { Notice, Pill } from "./parts";
import { TakeAway } from "./TakeAway";

export function Checks({ editor, overview }: { editor: Editor; overview: Overview }) {
  const { checks, sync, undoLabel } = editor;
  const { standings, unmeasured, count, passing, warned, status, noise, provisional, inDoubt } =
    suiteStanding(editor);
  const raises = checks.flatMap(({ slice, settings }, index) => {
    const suggested = standings[index]?.suggested_tolerance ?? 0;
    if (suggested <= (toleranceOf(settings) ?? 0)) return [];
    return [[slice.id, tolerance(kindOf(settings), suggested)] as const];
  });
  const raise = () => editor.changeChecks(Object.fromEntries(raises), "the raised tolerances");
  // Noise cannot make predictions move, so it says nothing of a check on movement.
  const judged = !overview.metric.is_movement;
  const sampled = checks.filter(({ slice }) => slice.sampled).length;
  const isMixed = sampled > 0 && sampled < checks.length;
  const where = isMixed ? "" : ` on ${theRows(rowsOf(overview, sampled > 0))}`;
  const cards = useRef<HTMLDivElement>(null);

  return (
    <>
      <div class="mdn-title mdn-suite">
        <p role="status">
          <Pill tone={statusTone(status)} provisional={provisional}>
            Suite: {status.replace("_", " ")}
          </Pill>{" "}
          {count > 0 && `${passing} of ${counted(count, "check")} passing${where}. `}
          {inDoubt && "A doubt is no pass. "}
          {warned > 0 && `${counted(warned, "warn-only check")} did not pass. `}
          {noise !== null && judged && (
            <>
              An equally good candidate trips it <b>{percent(noise)}</b> of the time.
            </>
          )}
        </p>
        {/* Both always keep their place, so that an edit moves nothing under the pointer. */}
        <span class="mdn-actions">
          <button
            type="button"
            aria-disabled={!undoLabel}
            title={undoLabel && `Undo ${undoLabel}`}
            onClick={() => editor.undo()}
          >
            Undo
          </button>
          {judged && (
            <button
              type="button"
              aria-disabled={!raises.length}
              onClick={raises.length ? raise : undefined}
            >
              Raise to suggested tolerances
            </button>
          )}
        </span>
      </div>
      <div ref={cards}>
        {checks.map((check) => (
          <CheckCard key={check.slice.id} editor={editor} overview={overview} check={check} />
        ))}
      </div>
      {unmeasured > 0 && (
        <p class="mdn-empty">The kernel has yet to measure {counted(unmeasured, "new check")}.</p>
      )}
      {sampled > 0 && (
        <Notice>
          {counted(sampled, "check")} {sampled > 1 ? "are" : "is"} previewed on the sample, where a
          slice has fewer rows and more noise, so a suggested tolerance is looser than all rows
          need. <code>check_table(…).explore()</code> decides and suggests on all rows.
        </Notice>
      )}
      {count ? (
        <TakeAway sync={sync} fields={cards} />
      ) : (
        <p class="mdn-empty">
          No checks yet, and an empty suite never passes. Tick a region or a level, or select any
          node of a tree and press “Make a check”.
        </p>
      )}
    </>
  );
}
