import { axisFor } from "../axis";
import { count, point, toneOf } from "../format";
import type { Profile } from "../payload";
import { describeBar } from "./Columns";
import type { Edit, Placed } from "./FeatureCard";
import { IntervalBar } from "./parts";

/** One row a level. Ticked levels are in the region. */
export function Levels({ profile, own, edit }: { profile: Profile; own: Placed[]; edit: Edit }) {
  const { feature, stops } = profile;
  const bars = profile.bars
    .map((bar, index) => ({ bar, level: stops[index] }))
    .filter(({ bar }) => bar.rows);
  const axis = axisFor(
    bars.filter(({ bar }) => bar.rows >= 30).map(({ bar }) => bar.delta),
    bars.map(({ bar }) => bar.delta.value ?? 0),
  );
  const term = own.find(({ values }) => values.length);

  function put(operator: string, values: string[]) {
    edit(term?.index ?? null, values.length ? { feature, operator, values, place: null } : null);
  }

  function toggle(level: string) {
    const listed = term?.values ?? [];
    const values = listed.includes(level) ? listed.filter((v) => v !== level) : [...listed, level];
    put(term?.operator ?? "not_in", values);
  }

  return (
    <div class="mdn-levels">
      {bars.map(({ bar, level }) => (
        <div key={level ?? `rest ${bar.label}`} class="mdn-level" title={describeBar(bar)}>
          <label>
            <input
              type="checkbox"
              checked={bar.inside > 0}
              disabled={level === undefined}
              onChange={() => level !== undefined && toggle(level)}
            />
            <span>{bar.label}</span>
          </label>
          {level === undefined ? (
            <span />
          ) : (
            <button
              type="button"
              class="mdn-link"
              aria-label={`Only ${bar.label}`}
              onClick={() => put("in", [level])}
            >
              only
            </button>
          )}
          <small>{count(bar.rows)}</small>
          <IntervalBar of={bar.delta} axis={axis} tone={toneOf(bar.delta)} />
          <span>{point(bar.delta)}</span>
        </div>
      ))}
    </div>
  );
}
