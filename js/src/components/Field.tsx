import { useEffect, useState } from "preact/hooks";
import { useUniqueId } from "../ids";

interface Props {
  label: string;
  value: string;
  /** Takes the text, or returns why it cannot. */
  onText(text: string): string | undefined;
  /** Wait for Enter or for leaving the field, as when each value costs a trip to the kernel. */
  lazy?: boolean;
  hideLabel?: boolean;
  class?: string;
}

/** A text input that explains an invalid entry in place, and leaves the last valid one in force. */
export function Field({ label, value, onText, lazy, hideLabel, class: kind = "" }: Props) {
  const id = useUniqueId();
  const [draft, setDraft] = useState<{ text: string; error?: string; typing: boolean } | null>(
    null,
  );
  // A value that changes by other means, such as a slider, replaces what was typed.
  useEffect(() => setDraft((old) => (old?.typing && !lazy ? old : null)), [value, lazy]);

  const leave = () =>
    setDraft((old) => (old?.error || lazy ? old && { ...old, typing: false } : null));
  return (
    <span class={`mdn-field ${kind}`}>
      <label for={id} class={hideLabel ? "mdn-hidden" : undefined}>
        {label}
      </label>
      <input
        id={id}
        type="text"
        spellcheck={false}
        autocomplete="off"
        value={draft?.text ?? value}
        aria-invalid={!!draft?.error}
        aria-describedby={draft?.error && `${id}-error`}
        onInput={({ currentTarget: { value: text } }) =>
          setDraft({ text, typing: true, error: lazy ? undefined : onText(text) })
        }
        onChange={({ currentTarget }) => lazy && onText(currentTarget.value)}
        onBlur={leave}
      />
      {draft?.error && (
        <small id={`${id}-error`} class="mdn-error mdn-worse" role="alert">
          {draft.error}
        </small>
      )}
    </span>
  );
}
