import type { Region } from "./payload";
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
  [sliceOf(region).description, region.name ?? ""].some((text) => holds(text, search));

/** The hot spots and alternatives through which alone a region matches, for its row to show. */
export function matchingParts(region: Region, search: string): string[] {
  if (namedBy(region, search)) return [];
  const parts = [
    ...region.hot_spots.map(({ label }) => `Hot spot: ${label}`),
    ...region.alternatives.map(({ label }) => `Alternative: ${label}`),
  ];
  return parts.filter((text) => holds(text, search));
}

export function passes(region: Region, filters: Filters, significance: number): boolean {
  // Past the significance level, the user is asking for regions that validation did not confirm.
  // One within retraining noise was confirmed, and is listed so that it is not taken for a miss.
  const sureEnough =
    (region.significant || region.within_noise || filters.q > significance) &&
    (region.q_value ?? 1) <= filters.q;
  return (
    (sureEnough || region.origin === "check") &&
    (filters.direction === "both" || filters.direction === region.direction) &&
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
