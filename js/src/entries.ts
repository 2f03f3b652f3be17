/** Reading what is typed. An entry is taken whole or not at all: "5%" is never 5. */
import type { Metric } from "./payload";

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

const ofPercent = (percent: number) => Number((percent / 100).toPrecision(12));

/** A share as it is typed, without the digits that multiplying would add. */
export const asPercent = (share: number) => `${Number((100 * share).toPrecision(12))}%`;

const percentage = (text: string) =>
  text.trim().endsWith("%") ? decimal(text.trim().slice(0, -1)) : null;

/** A bare 0.05 could mean 5% or 0.05%, so the sign is required. */
export function readShare(text: string): Reading<number> {
  const value = percentage(text);
  if (value !== null && value >= 0) return { value: ofPercent(value) };
  return { error: "Enter a percentage with its sign, such as 5%." };
}

/** An empty entry means no limit. A rate can also be a percentage. */
export function readLimit(text: string, metric: Metric): Reading<number | null> {
  if (!text.trim()) return { value: null };
  const { least, most, is_rate: isRate } = metric;
  const percent = isRate ? percentage(text) : null;
  const value = percent === null ? decimal(text) : ofPercent(percent);
  if (value !== null && value >= (least ?? value) && value <= (most ?? value)) return { value };
  const range =
    least === null ? "" : most === null ? `, ${least} or more` : ` from ${least} to ${most}`;
  return { error: `Enter a number${range}, or nothing for no limit.` };
}

export function readOneOf(text: string, allowed: number[], error: string): Reading<number> {
  const value = decimal(text);
  return value !== null && allowed.includes(value) ? { value } : { error };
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
