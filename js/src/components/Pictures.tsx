import { capitalised, changeIn } from "../format";
import type { Details, Metric, Overview } from "../payload";
import { bothSides } from "../rows";
import { Columns } from "./Columns";
import { Trace } from "./Trace";

interface Props {
  details: Details;
  metric: Metric;
  overview: Overview;
}

/** The selection over time: its change, and the predictions themselves if it is a series. */
export function OverTime({ details: { over_time: bars, series }, metric, overview }: Props) {
  if (!bars.length) return null;
  return (
    <>
      <div class="mdn-card">
        <p class="mdn-card-title">
          <b>Over time</b>
        </p>
        <small>
          {capitalised(changeIn(metric))}, on {bothSides(overview)}
          {bars.every((bar) => bar.change.low === null) && "; too few time blocks for intervals"}
        </small>
        <Columns
          name="time"
          bars={bars}
          widths={bars.map(() => 1)}
          ends={[bars[0]?.label, bars.at(-1)?.label]}
        />
      </div>
      {series && (
        <div class="mdn-card">
          <p class="mdn-card-title">
            <b>The series itself</b>
          </p>
          <small>Means over time, on {bothSides(overview)}</small>
          <Trace of={series} along="time" />
        </div>
      )}
    </>
  );
}
