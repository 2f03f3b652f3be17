import { showMetric } from "../changes";
import type { Editor } from "../editor";
import { capitalised } from "../format";
import type { Metric } from "../payload";

/** The metric that regions, trees, charts and levels are shown in, and that new checks take. */
export function MetricChoice({ editor, choices }: { editor: Editor; choices: Metric[] }) {
  const { sync } = editor;
  const asked = sync.pending.flatMap((edit) => (edit.kind === "show_metric" ? edit.metric : []));
  return (
    <label class="mdn-choice">
      <span class="mdn-quiet">Show</span>
      <select
        aria-label="Metric shown"
        aria-busy={asked.length > 0}
        value={asked.at(-1) ?? editor.metric.name}
        onChange={(event) => sync.submit(showMetric(event.currentTarget.value))}
      >
        {choices.map(({ name, label }) => (
          <option key={name} value={name}>
            {capitalised(label)}
          </option>
        ))}
      </select>
    </label>
  );
}
