import { scaleLinear, scaleLog } from "d3-scale";
import { useMemo, useState } from "preact/hooks";
import { axisFor, ticksOf } from "../axis";
import { type Costs, type Point, pointAt } from "../curves";
import { readOneOf, readTolerance } from "../entries";
import { capitalised, number, share } from "../format";
import type { Curves } from "../payload";
import { Rules } from "./Columns";
import { Field } from "./Field";
import { Dot, Drawing, Key, Line, MODELS, type Place } from "./Plot";
import { Cell, Row, Table } from "./Table";

const DRAWN = ["precision", "recall", "cost"] as const;
const BAD_THRESHOLD = "Enter 0 to 1, in three decimals, or below 0.01 in two digits, as 0.00052.";

interface Operated {
  model: (typeof MODELS)[number];
  thresholds: number[];
  /** Where a threshold lies, from 0 to 1. */
  across(threshold: number): number;
  points: Point[];
  threshold: number;
  point: Point;
  move(threshold: number): void;
}

/** Each model's threshold, to drag over its curves. This changes neither report nor checks. */
export function OperatingPoints({ curves, rows }: { curves: Curves; rows: string }) {
  const { operating, log_from: least } = curves;
  const scale = least ? scaleLog([least, 1], [0, 1]) : scaleLinear();
  const across = (threshold: number) => scale(Math.max(threshold, least ?? 0));
  const own = operating.map((curve) => curve.thresholds[curve.own] ?? 0);
  const [chosen, setChosen] = useState(own);
  const [costs, setCosts] = useState<Costs>({
    falsePositive: curves.false_positive_cost,
    falseNegative: curves.false_negative_cost,
  });
  const allPoints = useMemo(
    () =>
      operating.map((curve) => curve.thresholds.map((_, index) => pointAt(curve, index, costs))),
    [operating, costs],
  );
  const models = MODELS.map((model, index): Operated => {
    const [thresholds, points] = [operating[index]?.thresholds ?? [], allPoints[index] ?? []];
    const threshold = chosen[index] ?? 0;
    const point = points[thresholds.indexOf(threshold)] as Point;
    const move = (to: number) => setChosen((old) => old.map((at, i) => (i === index ? to : at)));
    return { model, thresholds, across, points, threshold, point, move };
  });
  const moved = chosen.some((threshold, index) => threshold !== own[index]);
  const costField = (label: string, name: keyof Costs) => (
    <Field
      label={label}
      value={String(costs[name])}
      read={readTolerance}
      onCommit={(cost) => setCosts((old) => ({ ...old, [name]: cost }))}
    />
  );

  return (
    <div class="mdn-card">
      <p class="mdn-card-title">
        <b>Thresholds, on {rows}</b>
        <button type="button" aria-disabled={!moved} onClick={() => setChosen(own)}>
          Reset
        </button>
      </p>
      <div class="mdn-curves mdn-operating">
        <div class="mdn-panels">
          {DRAWN.map((figure) => (
            <Panel key={figure} figure={figure} models={models} />
          ))}
          {models.map((model) => (
            <Handle key={model.model} {...model} />
          ))}
        </div>
        <div class="mdn-ends" aria-hidden="true">
          <small>{least ?? 0}</small>
          <small>Threshold{least && ", on a log scale"}</small>
          <small>1</small>
        </div>
      </div>
      <Readings models={models} />
      <div class="mdn-settings mdn-costs">
        {costField("A false positive costs", "falsePositive")}
        {costField("A false negative costs", "falseNegative")}
      </div>
      <p class="mdn-quiet mdn-subtitle" role="status">
        {moved ? (
          <>
            The report and its checks keep their own thresholds. To use these, compare again with{" "}
            <code>thresholds=({chosen.join(", ")})</code>. They will look a little less good on
            fresh rows.
          </>
        ) : (
          "Drag either model's threshold to see what it would flag."
        )}
      </p>
    </div>
  );
}

function Panel({ figure, models }: { figure: (typeof DRAWN)[number]; models: Operated[] }) {
  const costs = models.flatMap(({ points }) => points.map(({ cost }) => cost));
  const axis = axisFor([], figure === "cost" ? costs : [1]);
  const placed = (threshold: number, point?: Point): Place[] => {
    const value = point?.[figure] ?? null;
    return value === null ? [] : [[100 * (models[0] as Operated).across(threshold), axis(value)]];
  };
  return (
    <div class="mdn-plot">
      <Rules ticks={ticksOf(axis, 2)} />
      <small class="mdn-panel-title">{capitalised(figure)}</small>
      <Drawing label={`Both models' ${figure} over the threshold`}>
        {models.map(({ model, thresholds, points }) => (
          <g key={model} class={`mdn-${model}`}>
            <Line kind="mdn-curve" through={thresholds.flatMap((at, i) => placed(at, points[i]))} />
          </g>
        ))}
      </Drawing>
      {models.map(({ model, threshold, point }) =>
        placed(threshold, point).map((at) => <Dot key={model} model={model} at={at} />),
      )}
    </div>
  );
}

function Handle({ model, threshold, thresholds, across, move }: Operated) {
  const stepOf = (at: number) => Math.round(1000 * across(at));
  /** The slider goes on to the next step that has a threshold, and takes its shortest. */
  function slide(to: number) {
    const rising = to > stepOf(threshold);
    const beyond = thresholds.filter((at) => (rising ? stepOf(at) >= to : stepOf(at) <= to));
    const step = stepOf(beyond.at(rising ? 0 : -1) ?? threshold);
    const there = thresholds.filter((at) => stepOf(at) === step);
    move(there.reduce((a, b) => (String(b).length < String(a).length ? b : a)));
  }
  return (
    <input
      type="range"
      class={`mdn-handle mdn-${model}`}
      aria-label={`Threshold slider of the ${model}`}
      aria-valuetext={String(threshold)}
      min={0}
      max={1000}
      value={stepOf(threshold)}
      onInput={(event) => slide(event.currentTarget.valueAsNumber)}
    />
  );
}

function Readings({ models }: { models: Operated[] }) {
  const row = (label: string, text: (point: Point) => string) => (
    <Row label={label}>
      {models.map(({ model, point }) => (
        <Cell key={model}>{text(point)}</Cell>
      ))}
    </Row>
  );
  return (
    <Table label="At these thresholds" class="mdn-readings">
      <Row heading label={<span class="mdn-hidden">Figure</span>}>
        {MODELS.map((model) => (
          <Cell key={model} role="columnheader">
            <Key model={model} />
          </Cell>
        ))}
      </Row>
      <Row label="Threshold">
        {models.map(({ model, threshold, thresholds, move }) => (
          <Cell key={model}>
            <Field
              hideLabel
              label={`Threshold of the ${model}`}
              value={String(threshold)}
              read={(text) => readOneOf(text, thresholds, BAD_THRESHOLD)}
              onCommit={move}
            />
          </Cell>
        ))}
      </Row>
      {row("Flagged", ({ flagged }) => share(flagged))}
      {row("Precision", ({ precision }) =>
        precision === null ? "none flagged" : share(precision),
      )}
      {row("Recall", ({ recall }) => (recall === null ? "no positives" : share(recall)))}
      {row("Cost a row", ({ cost }) => number(cost))}
    </Table>
  );
}
