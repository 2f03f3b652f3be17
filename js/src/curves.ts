/** What a model's decisions come to at one threshold. */
import type { OperatingCurve } from "./payload";

export interface Costs {
  falsePositive: number;
  falseNegative: number;
}

/** Precision is undefined where nothing is flagged, and recall where no row is positive. */
export function pointAt(curve: OperatingCurve, index: number, costs: Costs) {
  const positives = curve.true_positives[0] ?? 0;
  const [right, wrong] = [curve.true_positives[index] ?? 0, curve.false_positives[index] ?? 0];
  return {
    flagged: right + wrong,
    precision: right + wrong ? right / (right + wrong) : null,
    recall: positives ? right / positives : null,
    cost: costs.falseNegative * (positives - right) + costs.falsePositive * wrong,
  };
}

export type Point = ReturnType<typeof pointAt>;
