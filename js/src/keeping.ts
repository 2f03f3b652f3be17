/** The last step of a suite's log, kept in the browser for after a reload or a restart. */
import type { Draft } from "./sync";

export interface Kept {
  /** The log's first step, which is named for the result and the suite that tuning began with. */
  start: string;
  step: string;
  suite: Draft;
}

const KEY = "modeldiff-nb:tuning";
const MOST_KEPT = 5;

function everything(): Kept[] {
  try {
    return [...JSON.parse(localStorage.getItem(KEY) ?? "[]")];
  } catch {
    return [];
  }
}

export const keptFor = (start: string) => everything().find((kept) => kept?.start === start);

/** Returns whether the browser took it. It may be full, or allow no storage. */
export function keep(kept: Kept): boolean {
  const others = everything().filter((other) => other?.start !== kept.start);
  try {
    localStorage.setItem(KEY, JSON.stringify([kept, ...others].slice(0, MOST_KEPT)));
    return true;
  } catch {
    return false;
  }
}
