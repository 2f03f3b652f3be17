import { useEffect, useState } from "preact/hooks";
import { readable } from "../format";
import type { Profile, Term } from "../payload";
import { Columns, describeBar } from "./Columns";
import { Field } from "./Field";
import { Levels } from "./Levels";

export type Edit = (index: number | null, term: Term | null) => void;
export type Placed = Term & { index: number };

const WORDS: Record<string, string> = {
  "<=": "≤",
  ">": ">",
  "==": "=",
  "!=": "≠",
  in: "in",
  not_in: "not in",
  is_missing: "is missing",
  is_present: "is present",
};

interface Props {
  profile: Profile;
  terms: Term[];
  edit: Edit;
  close(): void;
}

export function FeatureCard({ profile, terms, edit, close }: Props) {
  const { feature, stops, ordered } = profile;
  const own = terms
    .map((term, index) => ({ ...term, index }))
    .filter((term) => term.feature === feature);
  const missing = profile.bars.at(-1);
  const has = (operator: string) => own.some((term) => term.operator === operator);
  const offered = [
    ...(ordered && stops.length ? [">", "<="] : []),
    ...(missing?.rows && !own.length ? ["is_missing", "is_present"] : []),
  ].filter((operator) => !has(operator) && !has("is_missing"));

  function add(operator: string) {
    // A range's second end starts halfway between its first and the far end of the scale.
    const other = own.find((term) => term.place !== null)?.place;
    const far = operator === ">" ? 0 : stops.length;
    const stop =
      stops[Math.floor(other ? (other + far - 1) / 2 : (stops.length - 1) / 2)] ?? stops[0];
    const values = operator.startsWith("is_") || stop === undefined ? [] : [stop];
    edit(null, { feature, operator, values, place: null });
  }

  return (
    <fieldset class="mdn-card" aria-label={feature}>
      <p class="mdn-card-title">
        <b class="mdn-clamp" title={feature}>
          {feature}
        </b>
        {!own.length && (
          <button
            type="button"
            class="mdn-plain mdn-close"
            aria-label={`Close ${feature}`}
            onClick={close}
          >
            ×
          </button>
        )}
      </p>
      {ordered ? (
        <Ordered profile={profile} own={own} edit={edit} />
      ) : (
        <Levels profile={profile} own={own} edit={edit} />
      )}
      {ordered && !!missing?.rows && (
        <p class="mdn-quiet">{describeBar({ ...missing, label: "Missing" })}</p>
      )}
      <div class="mdn-terms">
        {own.map((term) => (
          <Chip key={term.operator + term.index} term={term} edit={edit} />
        ))}
        {offered.map((operator) => (
          <button
            key={operator}
            type="button"
            aria-label={`Add ${feature} ${WORDS[operator]}`}
            onClick={() => add(operator)}
          >
            Add {WORDS[operator]}
          </button>
        ))}
      </div>
    </fieldset>
  );
}

function Chip({ term: { index, ...term }, edit }: { term: Placed; edit: Edit }) {
  const name = `${term.feature} ${WORDS[term.operator]}`;
  const retype = (text: string) => void edit(index, { ...term, values: [text] });
  return (
    <span class="mdn-chip">
      {WORDS[term.operator]}
      {term.place === null ? (
        <span class="mdn-clamp">{term.values.join(", ")}</span>
      ) : (
        <Field
          lazy
          hideLabel
          label={`${name} value`}
          value={term.values[0] ?? ""}
          onText={retype}
        />
      )}
      <button
        type="button"
        class="mdn-plain mdn-close"
        aria-label={`Drop ${name}`}
        title="Drop this condition"
        onClick={() => edit(index, null)}
      >
        ×
      </button>
    </span>
  );
}

function Ordered({ profile, own, edit }: { profile: Profile; own: Placed[]; edit: Edit }) {
  const { feature, stops, stops_a_bar: each } = profile;
  const shown = stops.map((stop) => readable(stop));
  const bars = profile.bars.slice(0, -1);
  const widths = bars.map((_, index) => Math.min(each, stops.length + 1 - index * each));
  const middle = stops.length > 8 ? [shown[Math.floor((stops.length - 1) / 2)]] : [];
  const ends = stops.length ? [`≤ ${shown[0]}`, ...middle, `> ${shown.at(-1)}`] : [];
  return (
    <Columns name={feature} bars={bars} widths={widths} ends={ends}>
      {own.map(
        (term) =>
          term.place !== null &&
          stops.length > 0 && (
            <Threshold key={term.operator} term={term} stops={stops} edit={edit} />
          ),
      )}
    </Columns>
  );
}

/** A native slider whose thumb is the threshold's line, so that mouse and keyboard both work. */
function Threshold({
  term: { index, ...term },
  stops,
  edit,
}: {
  term: Placed;
  stops: string[];
  edit: Edit;
}) {
  const [held, setHeld] = useState<number | null>(null);
  useEffect(() => setHeld((old) => (old === term.place ? null : old)), [term.place]);
  const text = held === null ? term.values[0] : stops[held - 1];
  const place = held ?? term.place ?? 0;

  function move({ currentTarget: slider }: { currentTarget: HTMLInputElement }) {
    const stop = Math.min(Math.max(slider.valueAsNumber, 1), stops.length);
    slider.valueAsNumber = stop;
    setHeld(stop);
    edit(index, { ...term, values: stops.slice(stop - 1, stop) });
  }

  return (
    <>
      <input
        type="range"
        class="mdn-handle"
        aria-label={`${term.feature} ${WORDS[term.operator]} threshold`}
        aria-valuetext={text}
        min={0}
        max={stops.length + 1}
        value={Math.round(place)}
        onInput={move}
        onBlur={() => setHeld(null)}
      />
      <small
        class="mdn-flag"
        aria-hidden="true"
        style={{ "--at": `${(100 * Math.round(place)) / (stops.length + 1)}%` }}
      >
        {WORDS[term.operator]} {readable(text)}
      </small>
    </>
  );
}
