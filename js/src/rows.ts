/** Which rows a figure is on, in words. A table in an engine leaves the kernel only a sample. */
import type { Check, Findings, Overview, Slice } from "./payload";
import { sliceOf } from "./tree";

/** Such as "validation rows". By default, those that the kernel measures on. */
export const rowsOf = (overview: Overview, sampled = overview.sampled) =>
  sampled ? `sampled ${overview.rows}` : overview.rows;

/** The rows that a slice was measured among. A harm in one group or time has rows of its own. */
export function rowsUnder({ figures: { rows, share }, sampled }: Slice, overview: Overview) {
  const name = share ? overview.rows_by_count[Math.round(rows / share)] : "";
  return (name ?? "separately held-out rows") || rowsOf(overview, sampled);
}

/** The rows of a check. A saved page has only the report's own figures for a finding. */
export function rowsOfCheck({ slice }: Check, overview: Overview, { regions }: Findings) {
  const own = regions.find((region) => region.tree_rows && sliceOf(region).key === slice.key);
  return own?.tree_rows ?? rowsUnder(slice, overview);
}

/** Some rows as they follow "on". */
export const theRows = (rows: string) => (rows.includes(" ") ? `the ${rows}` : `all ${rows}`);

/** The kernel's rows on both sides of the split, as they follow "on". */
export const bothSides = ({ sampled, metric: { rows } }: Overview) =>
  theRows(sampled ? `sampled ${rows}` : rows);
