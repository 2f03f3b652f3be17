/**
 * The kernel rules on checks. This estimates its rulings where it has given none: on a saved page,
 * during a drag and while it is busy. Both are tested on the same cases.
 */
import type { Tone } from "./format";
import type { Check, Gate, Ruling } from "./payload";

export type Status = Ruling["status"] | "pending" | "no_checks";

export const statusTone = (status: Status): Tone =>
  status === "pass" ? "better" : status === "fail" ? "worse" : "caution";

function statusOf({ slice: { figures }, settings }: Check, gate: Gate): Ruling["status"] {
  const { value, low, high, degenerate } = figures.delta;
  const limit = settings.max_loss_increase + figures.slack;
  const rows = Math.min(figures.rows, figures.effective_rows ?? figures.rows);
  if (rows < settings.min_samples || value === null) return "insufficient_data";
  if (!gate.by_interval || degenerate) return value > limit ? "fail" : "pass";
  if (low === null || high === null) return "inconclusive";
  if (low > limit) return "fail";
  return high <= limit ? "pass" : "inconclusive";
}

const at = (table: number[], index: number) => table[Math.min(index, table.length - 1)] ?? 0;

function upperTail(z: number, gate: Gate): number {
  if (z < 0) return 1 - upperTail(-z, gate);
  const place = Math.min(z / gate.tail_step, gate.tail.length);
  const [before, after] = [at(gate.tail, Math.floor(place)), at(gate.tail, Math.ceil(place))];
  return before + (after - before) * (place % 1);
}

function roundedUpToTwoDigits(value: number): number {
  const exponent = Math.floor(Math.log10(value)) - 1;
  return Number(`${Math.ceil(value / 10 ** exponent)}e${exponent}`);
}

/** The ruling on a check in a suite of `count` checks. */
export function rulingOn(check: Check, gate: Gate, count: number): Ruling {
  if (check.ruling) return check.ruling;
  const status = statusOf(check, gate);
  const { noise } = check.slice.figures;
  if (!noise || status === "insufficient_data")
    return { status, noise_chance: null, suggested_tolerance: null };
  const z = check.settings.max_loss_increase / noise - at(gate.margins, count);
  return {
    status,
    noise_chance: upperTail(z, gate),
    suggested_tolerance: roundedUpToTwoDigits(noise * at(gate.headrooms, count)),
  };
}

export function gravest(statuses: Status[]): Status {
  const order: Status[] = ["fail", "pending", "inconclusive", "insufficient_data", "pass"];
  return order.find((status) => statuses.includes(status)) ?? "no_checks";
}

/** The chance that any check trips by noise. */
export function anyOf(chances: (number | null)[]): number | null {
  const known = chances.filter((chance) => chance !== null);
  return known.length ? 1 - known.reduce((none, chance) => none * (1 - chance), 1) : null;
}
