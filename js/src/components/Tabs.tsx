import type { ComponentChildren } from "preact";
import { useUniqueId } from "../ids";

interface Props {
  current: string;
  onChange(name: string): void;
  badges: Record<string, ComponentChildren>;
  /** Shown at the end of the row of tabs. */
  aside: ComponentChildren;
  /** Shown above whichever panel is open. */
  notices: ComponentChildren;
  children: Record<string, ComponentChildren>;
}

/** Hidden panels stay mounted, so that filters and typed text survive a look elsewhere. */
export function Tabs({ current, onChange, badges, aside, notices, children: panels }: Props) {
  const id = useUniqueId();
  const names = Object.keys(panels).filter((name) => panels[name]);

  function step(event: KeyboardEvent) {
    const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const next = by && names.at((names.indexOf(current) + by) % names.length);
    if (!next) return;
    onChange(next);
    (event.currentTarget as Element).querySelector<HTMLElement>(`#${id}-${next}`)?.focus();
  }

  return (
    <>
      <div class="mdn-tab-row">
        <div class="mdn-tabs" role="tablist" aria-label="Views" onKeyDown={step}>
          {names.map((name) => (
            <button
              key={name}
              id={`${id}-${name}`}
              type="button"
              role="tab"
              aria-selected={name === current}
              tabIndex={name === current ? 0 : -1}
              onClick={() => onChange(name)}
            >
              {name} {badges[name]}
            </button>
          ))}
        </div>
        {aside}
      </div>
      {notices}
      {names.map((name) => (
        <div
          key={name}
          role="tabpanel"
          class={name === current ? undefined : "mdn-closed"}
          data-tab={name}
          tabIndex={-1}
          aria-labelledby={`${id}-${name}`}
        >
          {panels[name]}
        </div>
      ))}
    </>
  );
}
