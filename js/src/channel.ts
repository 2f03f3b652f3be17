import { uniqueId } from "./ids";
import { type Model, PATIENCE, type Reply, SILENT } from "./model";

export interface Handlers<T> {
  answer(value: T): void;
  /** An error from the kernel, or that it has been silent for long. A late answer may follow. */
  problem(message: string): void;
}

/** Asks the kernel one question at a time. Only the newest is ever answered. */
export class Channel<T> {
  private readonly name = uniqueId();
  private count = 0;
  private waitingFor: string | null = null;
  private queued: object | null = null;
  private wanted = false;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly model: Model,
    private readonly handlers: Handlers<T>,
    private readonly patience = PATIENCE,
  ) {
    model.on("msg:custom", this.receive);
  }

  ask(question: object) {
    this.wanted = true;
    this.queued = question;
    if (this.waitingFor === null) this.sendQueued();
  }

  /** Forget what was asked. */
  cancel() {
    this.wanted = false;
    this.queued = null;
  }

  close() {
    clearTimeout(this.timer);
    this.model.off("msg:custom", this.receive);
  }

  private sendQueued() {
    const question = this.queued;
    this.queued = null;
    this.waitingFor = `${this.name}-${++this.count}`;
    this.timer = setTimeout(() => this.handlers.problem(SILENT), this.patience);
    try {
      this.model.send?.({ id: this.waitingFor, question });
    } catch {
      this.handlers.problem(SILENT);
    }
  }

  private readonly receive = (reply: Reply) => {
    if (reply.id !== this.waitingFor) return;
    clearTimeout(this.timer);
    this.waitingFor = null;
    if (this.queued) this.sendQueued();
    else if (!this.wanted) return;
    else if (reply.error === undefined) this.handlers.answer(reply.answer as T);
    else this.handlers.problem(reply.error);
  };
}
