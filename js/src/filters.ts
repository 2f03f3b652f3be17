import type { Region } from "./payload";

export interface Filters {
  /** The largest q-value shown. At 1, every tested region is. */
  q: number;
  direction: "both" | Region["direction"];
  share: number;
  search: string;
}

export const qStops = (significance: number) =>
  [...new Set([0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.5, 1, significance])].sort((a, b) => a - b);

export function passes(region: Region, filters: Filters, significance: number): boolean {
  // Past the significance level, the user is asking for regions that validation did not confirm.
  const sureEnough =
    (region.significant || filters.q > significance) && (region.q_value ?? 1) <= filters.q;
  const search = filters.search.trim().toLowerCase();
  const texts = [region.slice.description, region.name ?? "", ...region.features];
  return (
    (sureEnough || region.origin !== "discovered") &&
    (filters.direction === "both" || filters.direction === region.direction) &&
    region.slice.figures.share >= filters.share &&
    texts.some((text) => text.toLowerCase().includes(search))
  );
}

const KEYS = {
  rows: (region: Region) => region.slice.figures.rows,
  delta: (region: Region) => region.slice.figures.delta.value ?? 0,
  adds: (region: Region) => region.slice.figures.contribution,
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
