/** Which rows a figure is on, in words. A table in an engine leaves the kernel only a sample. */
import type { Overview } from "./payload";

/** Such as "validation rows". By default, those that the kernel measures on. */
export const rowsOf = (overview: Overview, sampled = overview.sampled) =>
  sampled ? `sampled ${overview.rows}` : overview.rows;

/** Some rows as they follow "on". */
export const theRows = (rows: string) => (rows === "rows" ? "all rows" : `the ${rows}`);

/** The kernel's rows on both sides of the split, as they follow "on". */
export const bothSides = ({ sampled }: Overview) => (sampled ? "the sampled rows" : "all rows");
