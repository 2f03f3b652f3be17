/**
 * The page's side of the state, which the kernel owns.
 *
 * What is shown is the kernel's last state, with a preview of each unconfirmed edit on top. An
 * edit says only what the user changed, so it cannot overwrite what Python did meanwhile.
 */
import { uniqueId } from "./ids";
import { type Model, PATIENCE } from "./model";
import type { Edit, ViewState } from "./payload";

export interface Change {
  edit: Edit;
  /** The state as the kernel is expected to make it. On a saved page, this is final. */
  preview(state: ViewState): ViewState;
}

export interface Refusal {
  edit: Edit;
  reason: string;
}

export class Sync {
  shown: ViewState;
  /** Edits that the kernel has refused since the user last made one. */
  refusals: Refusal[] = [];
  /** Whether the kernel has left an edit unconfirmed for long. */
  silent = false;

  private readonly view = uniqueId();
  private confirmed: ViewState;
  private queue: Change[] = [];
  /** The number of the first edit in the queue. */
  private first = 1;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private readonly listeners = new Set<() => void>();

  constructor(
    readonly model: Model,
    private readonly patience = PATIENCE,
  ) {
    this.shown = this.confirmed = model.get("_state");
    model.on("change:_state", this.receive);
  }

  get offline() {
    return !this.model.send;
  }

  get pending(): Edit[] {
    return this.queue.map(({ edit }) => edit);
  }

  submit(change: Change) {
    this.refusals = [];
    if (this.offline) this.confirmed = change.preview(this.confirmed);
    else this.queue.push(change);
    this.resend();
  }

  /** Every message holds all unconfirmed edits. The kernel skips those it has seen. */
  resend() {
    try {
      const { view, first, pending: edits } = this;
      if (edits.length) this.model.send?.({ view, first, edits });
    } catch {
      this.silent = true;
    }
    this.refresh();
  }

  dismiss() {
    this.refusals = [];
    this.refresh();
  }

  subscribe(listener: () => void) {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  close() {
    clearTimeout(this.timer);
    this.model.off("change:_state", this.receive);
  }

  private readonly receive = () => {
    this.confirmed = this.model.get("_state");
    const receipt = this.confirmed.receipts[this.view];
    for (const { edit } of this.queue.splice(0, (receipt?.applied ?? 0) + 1 - this.first)) {
      const reason = receipt?.refusals[this.first++];
      if (reason !== undefined) this.refusals.push({ edit, reason });
    }
    this.refresh();
  };

  private refresh() {
    this.shown = this.queue.reduce((state, change) => change.preview(state), this.confirmed);
    if (this.queue.length) {
      this.timer ??= setTimeout(() => {
        this.silent = true;
        this.refresh();
      }, this.patience);
    } else {
      clearTimeout(this.timer);
      this.timer = undefined;
      this.silent = false;
    }
    for (const listener of [...this.listeners]) listener();
  }
}
