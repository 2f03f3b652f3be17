/**
 * The kernel rules on checks. This estimates its rulings where it has given none: on a saved page,
 * during a drag and while it is busy. Both are tested on the same cases.
 */
import type { Tone } from "./format";
import type { Bounds, Check, Gate, Metric, Ruling } from "./payload";

export type Status = Ruling["status"] | "pending" | "no_checks";

export const statusTone = (status: Status): Tone =>
  status === "pass" ? "better" : status === "fail" ? "worse" : "caution";

/** The loss that a figure stands for. */
export const lossOf = (figure: number, { greater_is_better }: Metric) =>
  greater_is_better ? 1 - figure : figure;

/** The figure that people know. */
export const figureOf = (loss: number, { greater_is_better }: Metric) =>
  greater_is_better ? 1 - loss : loss;

/** By how much a check lets the loss rise, if it sets such a bound. */
export function allowedRise({ settings, slice: { losses } }: Check): number | null {
  if (settings.max_relative_increase === null) return settings.max_loss_increase;
  return losses.base === null ? null : settings.max_relative_increase * losses.base;
}

function against(loss: Bounds, bound: number, gate: Gate): Ruling["status"] {
  const { low, high, degenerate } = loss;
  const value = loss.value ?? 0;
  const most = bound + gate.rounding * Math.abs(value);
  if (!gate.by_interval || degenerate) return value > most ? "fail" : "pass";
  if (low !== null && low > most) return "fail";
  return high !== null && high <= most ? "pass" : "inconclusive";
}

function statusOf(check: Check, gate: Gate): Ruling["status"] {
  const { slice, settings, metric } = check;
  const { delta, candidate, effective_rows: effective } = slice.losses;
  const rows = Math.min(slice.figures.rows, effective ?? slice.figures.rows);
  if (rows < settings.min_samples || delta.value === null) return "insufficient_data";
  const allowed = allowedRise(check);
  const statuses = allowed === null ? [] : [against(delta, allowed, gate)];
  if (settings.limit !== null) {
    const slack = metric.greater_is_better ? gate.rounding : 0;
    statuses.push(against(candidate, lossOf(settings.limit, metric) + slack, gate));
  }
  return gravest(statuses) as Ruling["status"];
}

const at = (table: number[], index: number) => table[Math.min(index, table.length - 1)] ?? 0;

function upperTail(z: number, gate: Gate): number {
  if (z < 0) return 1 - upperTail(-z, gate);
  const place = Math.min(z / gate.tail_step, gate.tail.length);
  const [before, after] = [at(gate.tail, Math.floor(place)), at(gate.tail, Math.ceil(place))];
  return before + (after - before) * (place % 1);
}

/** As in Python, a value whose nearest double lies above its two digits goes up. */
function roundedUpToTwoDigits(value: number): number {
  const [digits = "", exponent] = value.toExponential(40).split("e");
  const leading = Number(digits.slice(0, 3).replace(".", ""));
  const rest = /[1-9]/.test(digits.slice(3)) ? 1 : 0;
  return Number(`${leading + rest}e${Number(exponent) - 1}`);
}

function chanceOfTripping(check: Check, gate: Gate, count: number): number | null {
  const { noise, candidate_noise: ownNoise, baseline } = check.slice.losses;
  const { limit } = check.settings;
  const chance = (room: number | null, error: number | null) =>
    room !== null && error ? upperTail(room / error - at(gate.margins, count), gate) : null;
  const room = limit === null || baseline === null ? null : lossOf(limit, check.metric) - baseline;
  return anyOf([chance(allowedRise(check), noise), chance(room, ownNoise)]);
}

function suggestion({ slice, settings }: Check, gate: Gate, count: number): number | null {
  const { noise, usual_base: base } = slice.losses;
  if (!noise) return null;
  const absolute = roundedUpToTwoDigits(noise * at(gate.headrooms, count));
  if (settings.max_loss_increase !== null) return absolute;
  if (settings.max_relative_increase === null || !base) return null;
  return roundedUpToTwoDigits(absolute / base);
}

/** The ruling on a check in a suite of `count` checks. */
export function rulingOn(check: Check, gate: Gate, count: number): Ruling {
  if (check.ruling) return check.ruling;
  const status = statusOf(check, gate);
  if (status === "insufficient_data")
    return { status, noise_chance: null, suggested_tolerance: null };
  return {
    status,
    noise_chance: chanceOfTripping(check, gate, count),
    suggested_tolerance: suggestion(check, gate, count),
  };
}

export function gravest(statuses: Status[]): Status {
  const order: Status[] = ["fail", "pending", "inconclusive", "insufficient_data", "pass"];
  return order.find((status) => statuses.includes(status)) ?? "no_checks";
}

/** A warn-only check never decides, though it does keep a suite from being empty. */
export const overallStatus = (checks: { status: Status; warnOnly: boolean }[]) =>
  gravest(checks.map(({ status, warnOnly }) => (warnOnly ? "pass" : status)));

/** The chance that any check trips by noise. */
export function anyOf(chances: (number | null)[]): number | null {
  const known = chances.filter((chance) => chance !== null);
  return known.length ? 1 - known.reduce((none, chance) => none * (1 - chance), 1) : null;
}
