/** How the suite stands, and how much of that the kernel has confirmed. */
import { changesCount, editsSuite } from "./changes";
import { gravest, rulingOn, type Status } from "./gate";
import type { Check, Ruling } from "./payload";
import type { Sync } from "./sync";

export interface Standing extends Omit<Ruling, "status"> {
  status: Status;
  provisional: boolean;
}

export function standingOf(check: Check, sync: Sync): Standing {
  const { gate, checks } = sync.shown.suite;
  const ruling = rulingOn(check, gate, checks.length);
  // Intervals widen with the number of checks, and only the kernel can draw them again.
  const unknown = gate.by_interval && sync.pending.some(changesCount);
  const status = unknown ? "pending" : ruling.status;
  return { ...ruling, status, provisional: !check.ruling && !sync.offline };
}

export function suiteStanding(sync: Sync) {
  const standings = sync.shown.suite.checks.map((check) => standingOf(check, sync));
  const unmeasured = sync.pending.filter(({ kind }) => kind === "check_what_if");
  const statuses = [...standings.map((s) => s.status), ...unmeasured.map((): Status => "pending")];
  return {
    standings,
    unmeasured: unmeasured.length,
    count: statuses.length,
    passing: statuses.filter((status) => status === "pass").length,
    status: gravest(statuses),
    provisional: sync.pending.some(editsSuite),
  };
}
