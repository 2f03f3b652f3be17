import { type ScaleLinear, scaleLinear } from "d3-scale";
import type { Bounds } from "./payload";

export type Axis = ScaleLinear<number, number>;

/** One scale, in percent, that holds zero, these intervals and any further values. */
export function axisFor(intervals: Bounds[], further: number[] = []): Axis {
  const ends = intervals.flatMap(({ low, value, high }) => [low ?? 0, value ?? 0, high ?? 0]);
  const least = Math.min(0, ...ends, ...further);
  const most = Math.max(0, ...ends, ...further);
  return scaleLinear(least === most ? [-1, 1] : [least, most], [4, 96]).clamp(true);
}

/** Zero and a few round values, with their labels. */
export function ticksOf(axis: Axis, wanted: number) {
  // Zero alone would give no scale.
  const about = axis.ticks(wanted).length > 1 ? wanted : wanted + 1;
  const values = axis.ticks(about);
  const spacing = Math.abs((values[1] ?? 1) - (values[0] ?? 0));
  const label = axis.tickFormat(about, spacing >= 1000 ? "~s" : spacing < 1e-4 ? "~e" : "~f");
  return values.map((value) => ({ at: axis(value), label: value ? label(value) : "0" }));
}
