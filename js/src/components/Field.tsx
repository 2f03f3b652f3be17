import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Reading } from "../entries";
import { useUniqueId } from "../ids";

interface Props<T> {
  label: string;
  value: string;
  read(text: string): Reading<T>;
  onCommit(value: T): void;
  hideLabel?: boolean;
  placeholder?: string;
  /** Wrap long text, where an input would cut it off. */
  wraps?: boolean;
}

interface Draft {
  text: string;
  error?: string;
}

/** An entry that is committed whole, on Enter or on leaving it. Escape takes it back. */
export function Field<T>({
  label,
  value,
  read,
  onCommit,
  hideLabel,
  placeholder,
  wraps,
}: Props<T>) {
  const id = useUniqueId();
  const box = useRef<HTMLSpanElement>(null);
  const [draft, show] = useState<Draft | null>(null);
  // A press and the blur that it causes can both come before the next render.
  const latest = useRef(draft);
  function setDraft(next: Draft | null) {
    latest.current = next;
    show(next);
  }

  function commit() {
    if (!latest.current) return;
    const { text } = latest.current;
    const reading = read(text);
    if ("error" in reading) return setDraft({ text, error: reading.error });
    setDraft(null);
    if (text !== value) onCommit(reading.value);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Enter") {
      event.preventDefault();
      commit();
    } else if (event.key === "Escape" && latest.current) {
      event.stopPropagation();
      setDraft(null);
    }
  }

  // A value that is set by other means, such as a slider, replaces a refused entry.
  useEffect(() => {
    if (latest.current?.error) setDraft(null);
  }, [value]);
  // A notebook's Run button takes no focus, so a press elsewhere has to count as leaving.
  useLayoutEffect(() => {
    if (!draft) return;
    const onPress = (event: Event) =>
      event.composedPath().includes(box.current as EventTarget) || commit();
    document.addEventListener("pointerdown", onPress, true);
    return () => document.removeEventListener("pointerdown", onPress, true);
  });

  const text = draft?.text ?? value;
  const entry = {
    id,
    value: text,
    placeholder,
    spellcheck: false,
    autocomplete: "off",
    "aria-invalid": !!draft?.error,
    "aria-describedby": draft?.error && `${id}-error`,
    onInput: (event: Event) => setDraft({ text: (event.target as HTMLInputElement).value }),
    onKeyDown,
    onBlur: commit,
  };
  return (
    <span class={wraps ? "mdn-field mdn-wraps" : "mdn-field"} ref={box}>
      <label for={id} class={hideLabel ? "mdn-hidden" : undefined}>
        {label}
      </label>
      <span class="mdn-entry" data-text={text}>
        {wraps ? <textarea rows={1} {...entry} /> : <input type="text" {...entry} />}
        {draft && !draft.error && <small class="mdn-hint">Enter applies it</small>}
      </span>
      {draft?.error && (
        <small id={`${id}-error`} class="mdn-error mdn-worse" role="alert">
          {draft.error}
        </small>
      )}
    </span>
  );
}
