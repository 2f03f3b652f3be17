import { useRef, useState } from "preact/hooks";
import { axisFor } from "../axis";
import type { Editor } from "../editor";
import { type Reading, readCount, readName, readTolerance } from "../entries";
import { counted, interval, percent, point } from "../format";
import { statusTone } from "../gate";
import type { Check, CheckSettings, Overview } from "../payload";
import { type Standing, standingOf } from "../standing";
import { Field } from "./Field";
import { CloseButton, IntervalBar, Mark, Notice, Pill, Ticks } from "./parts";

type Setting = keyof CheckSettings;

/** How each of a check's settings is labelled and read. */
const FIELDS: { [K in Setting]: { label: string; read(text: string): Reading<CheckSettings[K]> } } =
  {
    name: { label: "Name", read: readName },
    max_loss_increase: { label: "Tolerance", read: readTolerance },
    min_samples: { label: "Minimum samples", read: readCount },
  };

interface Props {
  editor: Editor;
  overview: Overview;
  check: Check;
}

export function CheckCard({ editor, overview, check: saved }: Props) {
  const [dragged, setDragged] = useState<number | null>(null);
  const check: Check =
    dragged === null
      ? saved
      : { ...saved, settings: { ...saved.settings, max_loss_increase: dragged }, ruling: null };
  const { slice, settings } = check;
  const { delta, rows } = slice.figures;
  const standing = standingOf(check, editor.sync);
  const { status, provisional, suggested_tolerance: suggested } = standing;

  function set<K extends Setting>(setting: K, value: CheckSettings[K]) {
    const label = `the ${FIELDS[setting].label.toLowerCase()} of ${saved.settings.name}`;
    editor.changeChecks({ [slice.id]: { [setting]: value } }, label);
  }
  const field = <K extends Setting>(setting: K) => ({
    label: FIELDS[setting].label,
    read: FIELDS[setting].read,
    value: String(settings[setting]),
    onCommit: (value: CheckSettings[K]) => set(setting, value),
  });

  return (
    <fieldset class="mdn-card mdn-check" aria-label={`Check on ${slice.description}`}>
      {provisional && dragged === null && <Mark>Provisional: waiting for the kernel</Mark>}
      <div class="mdn-title">
        <Field hideLabel wraps {...field("name")} />
        <span class="mdn-corner">
          <Pill tone={statusTone(status)} provisional={provisional}>
            {status.replace("_", " ")}
          </Pill>
          <CloseButton label="Remove this check" onClose={() => editor.removeCheck(saved)} />
        </span>
      </div>
      <p class="mdn-quiet" title={delta.method}>
        {settings.name !== slice.description && `${slice.description} · `}
        {counted(rows, overview.rows.slice(0, -1))} · Δ {overview.loss} {point(delta)}{" "}
        {delta.value !== null && `(${interval(delta)})`}
      </p>
      {check.drift && <Notice>{check.drift}</Notice>}
      <Tuner
        check={check}
        standing={standing}
        onDrag={setDragged}
        onDrop={(tolerance) => set("max_loss_increase", tolerance)}
      />
      <div class="mdn-settings">
        <Field {...field("max_loss_increase")} />
        <Field {...field("min_samples")} />
        <span class="mdn-noise">
          Fails by noise: <b>{percent(standing.noise_chance)}</b>{" "}
          {suggested !== null && suggested !== settings.max_loss_increase && (
            <button
              type="button"
              class="mdn-link"
              onClick={() => set("max_loss_increase", suggested)}
            >
              use {suggested}
            </button>
          )}
        </span>
      </div>
    </fieldset>
  );
}

interface TunerProps {
  check: Check;
  standing: Standing;
  onDrag(tolerance: number | null): void;
  onDrop(tolerance: number): void;
}

/** The tolerance as a handle on the delta's own scale. */
function Tuner({ check, standing, onDrag, onDrop }: TunerProps) {
  const { delta } = check.slice.figures;
  const tolerance = check.settings.max_loss_increase;
  const reach = 1.4 * Math.max(delta.high ?? delta.value ?? 0, standing.suggested_tolerance ?? 0);
  // The scale makes room for a typed tolerance, and holds still for a dragged one.
  const scale = useRef({ most: 0, dragged: Number.NaN }).current;
  if (tolerance !== scale.dragged) scale.most = Math.max(reach, tolerance) || 1;
  const step = 10 ** (Math.floor(Math.log10(scale.most)) - 2);
  const most = Number((Math.ceil(scale.most / step) * step).toPrecision(6));
  const axis = axisFor([delta], [most]);

  function read({ target }: Event) {
    scale.dragged = Number((target as HTMLInputElement).valueAsNumber.toPrecision(6));
    return scale.dragged;
  }

  return (
    <>
      <div class="mdn-tuner">
        <i class="mdn-allowed" style={{ width: `${axis(tolerance)}%` }} />
        <IntervalBar of={delta} axis={axis} tone={statusTone(standing.status)} />
        <span class="mdn-travel" style={{ left: `${axis(0)}%`, right: `${100 - axis(most)}%` }}>
          <input
            type="range"
            class="mdn-handle"
            aria-label="Tolerance slider"
            min={0}
            max={most}
            step={step}
            value={tolerance}
            onInput={(event) => onDrag(read(event))}
            onChange={(event) => {
              onDrop(read(event));
              onDrag(null);
            }}
            // A drag that ends where it began sends no change.
            onPointerUp={() => setTimeout(() => onDrag(null))}
          />
        </span>
      </div>
      <Ticks axis={axis} about={4} />
    </>
  );
}
