import type { ComponentChildren } from "preact";
import { axisFor, ticksOf } from "../axis";
import { counted, interval, point, toneOf } from "../format";
import type { ProfileBar } from "../payload";

interface Props {
  name: string;
  bars: ProfileBar[];
  widths: number[];
  ends: (string | undefined)[];
  children?: ComponentChildren;
}

export const describeBar = ({ label, rows, delta }: ProfileBar) =>
  `${label}: ${point(delta)} (${interval(delta)}), ${counted(rows, "row")}`;

/** Delta over ordered values. Columns in the region are solid, and the others faint. */
export function Columns({ name, bars, widths, ends, children }: Props) {
  // A bar of a few rows has a huge interval, which is cut off rather than allowed to set the scale.
  const typical = Math.max(...bars.map((bar) => bar.rows)) / 8;
  const axis = axisFor(
    bars.filter((bar) => bar.rows >= typical).map((bar) => bar.delta),
    bars.map((bar) => bar.delta.value ?? 0),
  );
  const between = (a: number, b: number) => ({
    bottom: `${Math.min(axis(a), axis(b))}%`,
    height: `${Math.abs(axis(a) - axis(b))}%`,
  });
  const filled = bars.filter((bar) => bar.rows);
  const ticks = ticksOf(axis, 3);
  const labelWidth = Math.max(4, ...ticks.map(({ label }) => label.length));
  return (
    <div class="mdn-chart" style={{ paddingLeft: `${labelWidth}ch` }}>
      <div class="mdn-plot">
        <div
          class="mdn-columns-of"
          role="img"
          aria-label={`Delta along ${name}. ${filled.map(describeBar).join("; ")}`}
        >
          {ticks.map(({ at, label }) => (
            <small
              key={label}
              class={label === "0" ? "mdn-rule mdn-base" : "mdn-rule"}
              style={{ bottom: `${at}%` }}
            >
              <span>{label}</span>
            </small>
          ))}
          {bars.map(({ label, delta, inside, rows }, index) => (
            <span
              key={index}
              class={`mdn-column mdn-${toneOf(delta)}`}
              style={{ flexGrow: widths[index], "--inside": inside }}
              title={rows ? describeBar({ label, delta, inside, rows }) : `${label}: no rows`}
            >
              <i class="mdn-fill" style={between(0, delta.value ?? 0)} />
              {delta.low !== null && (
                <i class="mdn-whisker" style={between(delta.low, delta.high ?? 0)} />
              )}
            </span>
          ))}
        </div>
        {children}
      </div>
      <div class="mdn-ends" aria-hidden="true">
        {ends.map((end) => (
          <small key={end}>{end}</small>
        ))}
      </div>
    </div>
  );
}
