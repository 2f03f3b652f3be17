/** Which rows a figure is on, in words. A table in an engine leaves the kernel only a sample. */
import type { Overview, Slice } from "./payload";

/** Such as "validation rows". By default, those that the kernel measures on. */
export const rowsOf = (overview: Overview, sampled = overview.sampled) =>
  sampled ? `sampled ${overview.rows}` : overview.rows;

/** The rows that a slice was measured among. A harm in one group or time has rows of its own. */
export function rowsUnder({ figures: { rows, share }, sampled }: Slice, overview: Overview) {
  const name = share ? overview.rows_by_count[Math.round(rows / share)] : "";
  return (name ?? "separately held-out rows") || rowsOf(overview, sampled);
}

/** Some rows as they follow "on". */
export const theRows = (rows: string) => (rows === "rows" ? "all rows" : `the ${rows}`);

/** The kernel's rows on both sides of the split, as they follow "on". */
export const bothSides = ({ sampled }: Overview) => (sampled ? "the sampled rows" : "all rows");
