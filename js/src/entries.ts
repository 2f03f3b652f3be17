/** Reading what is typed. An entry is taken whole or not at all: "5%" is never 5. */

export type Reading<T> = { value: T } | { error: string };

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

function decimal(text: string): number | null {
  const plain = text.trim().replaceAll("−", "-");
  return DECIMAL.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : null;
}

export const readName = (text: string): Reading<string> =>
  text.trim() ? { value: text } : { error: "A check needs a name." };

export function readTolerance(text: string): Reading<number> {
  const value = decimal(text);
  if (value !== null && value >= 0) return { value };
  return { error: "Enter a number, 0 or more, such as 0.25: no commas and no %." };
}

export function readCount(text: string): Reading<number> {
  if (/^\d{1,12}$/.test(text.trim()) && Number(text) >= 1) return { value: Number(text) };
  return { error: "Enter a whole number, 1 or more, without commas." };
}

/** A threshold stays text, so that it loses no digit. The kernel reads dates and durations. */
export function readThreshold(text: string, kind: string): Reading<string> {
  if (kind !== "number" || decimal(text) !== null) return { value: text };
  return { error: "Enter a number such as 1.5, without commas." };
}
