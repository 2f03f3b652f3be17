import { counted } from "../format";
import { SILENT } from "../model";
import type { Edit } from "../payload";
import type { Sync } from "../sync";
import { Mark, Notice } from "./parts";

export function Unsaved({ edits }: { edits: number }) {
  return edits ? <Mark>{counted(edits, "edit")} not yet in Python</Mark> : null;
}

/** It goes last in the explorer, where its coming moves nothing under the pointer. */
export function Silence({ sync }: { sync: Sync }) {
  if (!sync.silent) return null;
  return (
    <Notice alert>
      {SILENT} Your edits stay on this page until it answers.{" "}
      <button type="button" class="mdn-link" onClick={() => sync.resend()}>
        Send again
      </button>
    </Notice>
  );
}

/** Offers the tuning that a restart or a new run of the cell would otherwise have cost. */
export function Earlier({ sync }: { sync: Sync }) {
  if (!sync.restorable) return null;
  return (
    <Notice>
      This browser has kept your earlier tuning of these checks.{" "}
      <button type="button" class="mdn-link" onClick={() => sync.restore()}>
        Restore
      </button>{" "}
      <button type="button" class="mdn-link" onClick={() => sync.discard()}>
        Discard
      </button>
    </Notice>
  );
}

/** Why the kernel refused edits of some kinds. */
export function Refusals({ sync, about }: { sync: Sync; about(edit: Edit): boolean }) {
  const reasons = new Set(sync.refusals.filter(({ edit }) => about(edit)).map((r) => r.reason));
  if (!reasons.size) return null;
  return (
    <Notice alert>
      Not applied: {[...reasons].join(" ")}{" "}
      <button type="button" class="mdn-link" onClick={() => sync.dismiss()}>
        Dismiss
      </button>
    </Notice>
  );
}
