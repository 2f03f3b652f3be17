import { counted } from "../format";
import { Lines } from "./parts";

/** Reasons to distrust the result. They come before any figure, and cannot be folded away. */
export function Doubts({ of }: { of: string[] }) {
  if (!of.length) return null;
  return (
    <div class="mdn-notice mdn-doubts mdn-caution" role="note" aria-label="Doubts">
      <b class="mdn-word">{counted(of.length, "reason")} to doubt this result</b>
      {of.map((message) => (
        <p key={message}>{message}</p>
      ))}
    </div>
  );
}

export function Notes({ of }: { of: string[] }) {
  if (!of.length) return null;
  return (
    <div class="mdn-notes" role="note" aria-label="Notes">
      <Lines of={of.map((note) => `Note: ${note}`)} />
    </div>
  );
}
