/**
 * The page's side of the state, which the kernel owns.
 *
 * What is shown is the kernel's last state, with a preview of each unconfirmed edit on top. An
 * edit says only what the user changed, so it cannot overwrite what Python did meanwhile. An undo
 * names the step of the log that it takes back, for the same reason.
 */
import { editsSuite, restore } from "./changes";
import { suiteAsJson } from "./exports";
import { uniqueId } from "./ids";
import { type Kept, keep, keptFor } from "./keeping";
import { after, lastOf } from "./log";
import { type Model, PATIENCE } from "./model";
import type { Edit, SuiteState, ViewState } from "./payload";

/** A suite as it is shown. The effect of its `awaited` edits is known only to the kernel. */
export interface Draft extends SuiteState {
  awaited?: Edit[];
}

export interface State extends ViewState {
  suite: Draft;
}

export interface Change {
  edit: Edit;
  /** The state as the kernel is expected to make it. On a saved page, this is final. */
  preview(state: State, seen: Map<string, Draft>): State;
}

export interface Refusal {
  edit: Edit;
  reason: string;
}

export class Sync {
  shown: State;
  /** Edits that the kernel has refused since the user last made one. */
  refusals: Refusal[] = [];
  /** Whether the kernel has left an edit unconfirmed for long. */
  silent = false;
  /** Whether the browser refused to keep the last edit. */
  unkept = false;

  private readonly view = uniqueId();
  private confirmed: State;
  /** The suite after each step that this view has shown, to preview an undo with. */
  private readonly seen = new Map<string, Draft>();
  private earlier: Kept | undefined;
  private keptAs: string;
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
    this.seen.set(lastOf(this.shown.log).id, this.shown.suite);
    this.earlier = keptFor(this.start);
    this.keptAs = this.standing;
    model.on("change:_state", this.receive);
    // Python's suite changes only when the user says so. A saved page has no other to respect.
    if (this.offline) this.restore();
  }

  get offline() {
    return !this.model.send;
  }

  get pending(): Edit[] {
    return this.queue.map(({ edit }) => edit);
  }

  /** Tuning of this same result that the browser kept, and that the log does not hold. */
  get restorable(): Draft | undefined {
    const { earlier, shown } = this;
    if (!earlier || shown.log.steps.some(({ id }) => id === earlier.step)) return undefined;
    const { suite } = earlier;
    const differs = suite.awaited?.length || suiteAsJson(suite) !== suiteAsJson(shown.suite);
    return differs ? suite : undefined;
  }

  restore() {
    const suite = this.restorable;
    this.earlier = undefined;
    if (suite) this.submit(...restore(suite));
  }

  /** Forget the earlier tuning, in the browser too. */
  discard() {
    this.earlier = undefined;
    this.keptAs = "";
    this.refresh();
  }

  submit(...changes: Change[]) {
    this.refusals = [];
    for (const change of changes) {
      if (this.offline) this.confirmed = this.previewed(this.confirmed, change, this.first++);
      else this.queue.push(change);
    }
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
    this.seen.set(lastOf(this.confirmed.log).id, this.confirmed.suite);
    const receipt = this.confirmed.receipts[this.view];
    for (const { edit } of this.queue.splice(0, (receipt?.applied ?? 0) + 1 - this.first)) {
      const reason = receipt?.refusals[this.first++];
      if (reason !== undefined) this.refusals.push({ edit, reason });
    }
    this.refresh();
  };

  private get start() {
    return this.confirmed.log.steps[0]?.id ?? "";
  }

  /** It changes whenever the suite that is shown does. */
  private get standing() {
    const steps = [this.confirmed, this.shown].map(({ log }) => lastOf(log).id);
    return `${steps} ${this.pending.filter(editsSuite).length}`;
  }

  /** The kernel names a step as this does, so the page can undo one that is still on its way. */
  private previewed(before: State, { edit, preview }: Change, number: number): State {
    const [state, id] = [preview(before, this.seen), `${this.view} ${number}`];
    if (edit.kind === "what_if")
      return { ...state, what_ifs: after(state.what_ifs, { id: edit.gesture ?? id, label: "" }) };
    if (!("label" in edit)) return state;
    this.seen.set(id, state.suite);
    return { ...state, log: after(state.log, { id, label: edit.label }) };
  }

  private refresh() {
    this.shown = this.queue.reduce(
      (state, change, index) => this.previewed(state, change, this.first + index),
      this.confirmed,
    );
    const { log, suite } = this.shown;
    const inLogs = new Set([...log.steps, ...this.confirmed.log.steps].map(({ id }) => id));
    for (const id of this.seen.keys()) if (!inLogs.has(id)) this.seen.delete(id);
    if (this.keptAs !== this.standing) {
      this.keptAs = this.standing;
      // That the log holds a step does not show that an undo or redo to it has arrived.
      const moving = this.pending.some(({ kind }) => kind === "move_suite");
      this.unkept = !keep({ start: this.start, step: moving ? "" : lastOf(log).id, suite });
    }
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
