/** Statuses and noise while tuning. Every statistic comes from the kernel; this only compares. */
import type { Tone } from "./format";
import type { Check, Gate, Interval, Slice } from "./payload";

export type Status = "pass" | "fail" | "inconclusive" | "insufficient data" | "no checks";

export const statusTone = (status: Status): Tone =>
  status === "pass" ? "better" : status === "fail" ? "worse" : "caution";

export const decidingInterval = (check: Check, gate: Gate): Interval =>
  gate.intervals[check.slice.id] ?? check.slice.figures.delta;

export function statusOf(check: Check, gate: Gate): Status {
  const { rows, slack } = check.slice.figures;
  const { value, low, high, degenerate } = decidingInterval(check, gate);
  const limit = check.tolerance + slack;
  if (rows < check.min_samples || value === null) return "insufficient data";
  if (!gate.by_interval || degenerate) return value > limit ? "fail" : "pass";
  if (low !== null && low > limit) return "fail";
  return high !== null && high <= limit ? "pass" : "inconclusive";
}

export function suiteStatus(checks: Check[], gate: Gate): Status {
  const found = checks.map((check) => statusOf(check, gate));
  const gravestFirst: Status[] = ["fail", "inconclusive", "insufficient data", "pass"];
  return gravestFirst.find((status) => found.includes(status)) ?? "no checks";
}

const at = (table: number[], index: number) => table[Math.min(index, table.length - 1)] ?? 0;

function upperTail(z: number, gate: Gate): number {
  if (z < 0) return 1 - upperTail(-z, gate);
  const place = Math.min(z / gate.tail_step, gate.tail.length);
  const [before, after] = [at(gate.tail, Math.floor(place)), at(gate.tail, Math.ceil(place))];
  return before + (after - before) * (place % 1);
}

/** The chance that an equally good candidate does not pass, in a suite of `count` checks. */
export function noiseChance(check: Check, gate: Gate, count: number): number | null {
  const { noise, rows } = check.slice.figures;
  if (!noise || rows < check.min_samples) return null;
  return upperTail(check.tolerance / noise - at(gate.margins, count), gate);
}

export function suiteNoise(checks: Check[], gate: Gate): number | null {
  const chances = checks.flatMap((check) => noiseChance(check, gate, checks.length) ?? []);
  return chances.length ? 1 - chances.reduce((all, chance) => all * (1 - chance), 1) : null;
}

/** The least two-digit tolerance that keeps the suite within its noise budget. */
export function suggestedTolerance(check: Check, gate: Gate, count: number): number | null {
  const least = (check.slice.figures.noise ?? 0) * at(gate.headrooms, count);
  if (!least) return null;
  const exponent = Math.floor(Math.log10(least)) - 1;
  return Number(`${Math.ceil(least / 10 ** exponent)}e${exponent}`);
}

export const checkOn = (slice: Slice, checks: Check[]) =>
  checks.find((check) => check.slice.id === slice.id || check.slice.key === slice.key);

export const newCheck = (slice: Slice, name: string | null): Check => ({
  slice,
  name: name ?? slice.description,
  tolerance: 0,
  min_samples: 30,
  drift: null,
});
