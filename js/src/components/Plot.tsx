/** Both models' lines. Places are in percent, so a plot fills any width and its text stays put. */
import type { ComponentChildren } from "preact";

export const MODELS = ["baseline", "candidate"] as const;

export type Place = [x: number, y: number];

const pathOf = (places: Place[]) =>
  places
    .map(([x, y], index) => `${index ? "L" : "M"}${x.toFixed(2)} ${(100 - y).toFixed(2)}`)
    .join("");

export function Drawing({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={label}>
      {children}
    </svg>
  );
}

export function Line({ through, kind }: { through: Place[]; kind: string }) {
  return <path class={kind} d={pathOf(through)} />;
}

export function Dot({ at: [x, y], model, title }: { at: Place; model: string; title?: string }) {
  return (
    <i class={`mdn-dot mdn-${model}`} style={{ left: `${x}%`, bottom: `${y}%` }} title={title} />
  );
}

export function Key({ model }: { model: string }) {
  return <span class={`mdn-key mdn-${model}`}>{model}</span>;
}
