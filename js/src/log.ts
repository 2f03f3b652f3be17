/** The kernel's logs as the page extends them, until the kernel has. */
import type { Log, Step } from "./payload";

export const lastOf = ({ steps, at }: Log) => steps[at] as Step;

/** The step that an undo would take back, or a redo put back. */
export const crossed = ({ steps, at }: Log, back: boolean) =>
  back ? (at ? steps[at] : undefined) : steps[at + 1];

export function after(log: Log, step: Step): Log {
  const steps = [...log.steps.slice(0, log.at + Number(step.id !== lastOf(log).id)), step];
  return { steps, at: steps.length - 1 };
}

export const moved = (log: Log, step: string, back: boolean): Log =>
  crossed(log, back)?.id === step ? { ...log, at: log.at + (back ? -1 : 1) } : log;
