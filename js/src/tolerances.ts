/** A check has one kind of tolerance, or only a limit. Every edit of one names both kinds. */
import { allowedRise } from "./gate";
import type { Check, CheckSettings } from "./payload";

export type Kind = "absolute" | "relative" | "none";

export const kindOf = (settings: CheckSettings): Kind =>
  settings.max_relative_increase !== null
    ? "relative"
    : settings.max_loss_increase !== null
      ? "absolute"
      : "none";

export const toleranceOf = (settings: CheckSettings) =>
  settings.max_relative_increase ?? settings.max_loss_increase;

export const tolerance = (kind: Kind, value: number): Partial<CheckSettings> => ({
  max_loss_increase: kind === "absolute" ? value : null,
  max_relative_increase: kind === "relative" ? value : null,
});

/** The tolerance of another kind that allows about as much on these rows. */
export function converted(check: Check, kind: Kind): Partial<CheckSettings> {
  const unit = kind === "relative" ? check.slice.losses.base || 1 : 1;
  return tolerance(kind, Number(((allowedRise(check) ?? 0) / unit).toPrecision(3)));
}

/** A check that loses its only bound falls back to a tolerance of 0, as in Python. */
export const withLimit = (settings: CheckSettings, limit: number | null): Partial<CheckSettings> =>
  limit === null && kindOf(settings) === "none"
    ? { limit, ...tolerance("absolute", 0) }
    : { limit };
