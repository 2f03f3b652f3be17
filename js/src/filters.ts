import type { Metric, Region, Slice } from "./payload";
import { sliceOf } from "./tree";

export interface Filters {
  /** The largest q-value shown. At 1, every tested region is. */
  q: number;
  direction: "both" | Region["direction"];
  share: number;
  search: string;
}

export const qStops = (significance: number) =>
  [...new Set([0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.5, 1, significance])].sort((a, b) => a - b);

const AS_TYPED: Record<string, string> = { "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "==": "=" };

/** Text as a keyboard would give it, whatever its case, spaces and quotes. */
const asTyped = (text: string) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[−≤≥≠]|==/g, (sign) => AS_TYPED[sign] ?? sign)
    .replace(/[\s"'\p{Cf}]/gu, "");

const holds = (text: string, search: string) => asTyped(text).includes(asTyped(search));

const namedBy = (region: Region, search: string) =>
  [sliceOf(region).description, sliceOf(region).terms, region.name ?? ""].some((text) =>
    holds(text, search),
  );

/** The hot spots and alternatives through which alone a region matches, for its row to show. */
export function matchingParts(region: Region, search: string): string[] {
  if (namedBy(region, search)) return [];
  const matching = (kind: string, parts: Slice[]) =>
    parts
      .filter(({ label, terms }) => holds(`${kind}: ${label}`, search) || holds(terms, search))
      .map(({ label }) => `${kind}: ${label}`);
  return [
    ...matching("Hot spot", region.hot_spots),
    ...matching("Alternative", region.alternatives),
  ];
}

/** Which way the figure that is shown went, whatever the metric that found the region did. */
function directionOf({ figures, direction }: Region, metric: Metric): Region["direction"] {
  const { value } = figures.change;
  if (!value) return direction;
  return value > 0 === metric.greater_is_better ? "improvement" : "regression";
}

export function passes(
  region: Region,
  filters: Filters,
  significance: number,
  metric: Metric,
): boolean {
  // Past the significance level, the user is asking for regions that validation did not confirm.
  // One within retraining noise was confirmed, and is listed so that it is not taken for a miss.
  const sureEnough =
    (region.significant || region.within_noise || filters.q > significance) &&
    (region.q_value ?? 1) <= filters.q;
  return (
    (sureEnough || region.origin === "check") &&
    (filters.direction === "both" || filters.direction === directionOf(region, metric)) &&
    region.figures.share >= filters.share &&
    (namedBy(region, filters.search) || matchingParts(region, filters.search).length > 0)
  );
}

const KEYS = {
  rows: (region: Region) => region.figures.rows,
  delta: (region: Region) => region.figures.change.value ?? 0,
  adds: (region: Region) => region.figures.contribution,
  q: (region: Region) => region.q_value ?? 2,
};

export interface Order {
  key: keyof typeof KEYS;
  descending: boolean;
}

/** Without an order, regions stay as the report ranks them, but for unconfirmed ones going last. */
export function sorted(regions: Region[], order: Order | null): Region[] {
  const key = order ? KEYS[order.key] : (region: Region) => Number(!region.significant);
  return [...regions].sort((a, b) => (key(a) - key(b)) * (order?.descending ? -1 : 1));
}
