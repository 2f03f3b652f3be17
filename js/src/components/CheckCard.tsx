import { axisFor } from "../axis";
import { counted, interval, percent, point } from "../format";
import { decidingInterval, noiseChance, statusOf, statusTone, suggestedTolerance } from "../gate";
import type { Check, Gate } from "../payload";
import { Field } from "./Field";
import { IntervalBar, Notice, Pill, Ticks } from "./parts";

interface Props {
  check: Check;
  gate: Gate;
  count: number;
  loss: string;
  /** Null removes the check. */
  onChange(check: Check | null): void;
}

export function CheckCard({ check, gate, count, loss, onChange }: Props) {
  const { slice, tolerance } = check;
  const status = statusOf(check, gate);
  const delta = decidingInterval(check, gate);
  const suggested = suggestedTolerance(check, gate, count);

  function rename(name: string) {
    if (!name.trim()) return "A check needs a name.";
    onChange({ ...check, name });
  }
  function setTolerance(text: string) {
    const value = Number(text.replace("−", "-"));
    if (!text.trim() || !Number.isFinite(value) || value < 0)
      return "Enter a number, 0 or more, without commas.";
    onChange({ ...check, tolerance: value });
  }
  function setSamples(text: string) {
    if (!/^\d{1,12}$/.test(text.trim()) || Number(text) < 1)
      return "Enter a whole number, 1 or more.";
    onChange({ ...check, min_samples: Number(text) });
  }

  // The scale must not follow the handle, or it would run away under the pointer.
  const reach = 1.4 * Math.max(delta.high ?? delta.value ?? 0, suggested ?? 0) || 1;
  const step = 10 ** (Math.floor(Math.log10(reach)) - 2);
  const most = Math.max(Math.ceil(reach / step) * step, tolerance);
  const axis = axisFor([delta], [most]);

  return (
    <fieldset class="mdn-card mdn-check" aria-label={`Check on ${slice.description}`}>
      <div class="mdn-title">
        <Field hideLabel class="mdn-name" label="Name" value={check.name} onText={rename} />
        <Pill tone={statusTone(status)}>{status}</Pill>
        <button
          type="button"
          class="mdn-plain mdn-close"
          aria-label="Remove this check"
          onClick={() => onChange(null)}
        >
          ×
        </button>
      </div>
      <p class="mdn-quiet" title={delta.method}>
        {check.name !== slice.description && `${slice.description} · `}
        {counted(slice.figures.rows, "row")} · Δ {loss} {point(delta)}{" "}
        {delta.value !== null && `(${interval(delta)})`}
      </p>
      {check.drift && <Notice>{check.drift}</Notice>}
      <div class="mdn-tuner">
        <i class="mdn-allowed" style={{ width: `${axis(tolerance)}%` }} />
        <IntervalBar of={delta} axis={axis} tone={statusTone(status)} />
        <span class="mdn-travel" style={{ left: `${axis(0)}%`, right: `${100 - axis(most)}%` }}>
          <input
            type="range"
            class="mdn-handle"
            aria-label="Tolerance slider"
            min={0}
            max={most}
            step={step}
            value={tolerance}
            onInput={(event) =>
              onChange({
                ...check,
                tolerance: Number(event.currentTarget.valueAsNumber.toPrecision(6)),
              })
            }
          />
        </span>
      </div>
      <Ticks axis={axis} about={6} />
      <div class="mdn-settings">
        <Field label="Tolerance" value={String(tolerance)} onText={setTolerance} />
        <Field label="Minimum samples" value={String(check.min_samples)} onText={setSamples} />
        <span class="mdn-noise">
          Fails by noise: <b>{percent(noiseChance(check, gate, count))}</b>{" "}
          {suggested !== null && suggested !== tolerance && (
            <button
              type="button"
              class="mdn-link"
              onClick={() => onChange({ ...check, tolerance: suggested })}
            >
              use {suggested}
            </button>
          )}
        </span>
      </div>
    </fieldset>
  );
}
