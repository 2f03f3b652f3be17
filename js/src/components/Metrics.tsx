import { number, percent, probability } from "../format";
import type { Interval, MetricRow, Overview } from "../payload";
import { Details, Estimate, FromTo, Lines } from "./parts";
import { Cell, Row, Table } from "./Table";

function Verdict({ of: { verdict } }: { of: MetricRow }) {
  if (verdict === "better" || verdict === "worse")
    return <b class={`mdn-word mdn-${verdict}`}>{verdict}</b>;
  return verdict ? <span class="mdn-quiet">unclear</span> : null;
}

const FIRST_LOOK = [
  "Accuracy",
  "ROC AUC",
  "F1",
  "Macro F1",
  "MAE",
  "RMSE",
  "R²",
  "Log loss",
  "Prediction shift",
  "Flip rate",
];

/** The chosen metric and the usual others, at a glance. */
export function MetricStrip({ overview }: { overview: Overview }) {
  const [chosen, ...others] = overview.metrics;
  if (!chosen) return null;
  const usual = FIRST_LOOK.flatMap((label) => others.filter((metric) => metric.label === label));
  const coverage = others.filter(({ label }) => label.startsWith("Coverage"));
  const unjudged = others.filter((metric) => !metric.verdict && !usual.includes(metric));
  return (
    <>
      <p class="mdn-caption">
        <small>
          On all {overview.metric.rows}
          {overview.reseeded && ", for these two fits alone: retraining noise is not allowed for"}
        </small>
      </p>
      <dl class="mdn-strip">
        {[...new Set([chosen, ...coverage.slice(0, 2), ...usual, ...unjudged])]
          .slice(0, 4)
          .map((metric) => (
            <div key={metric.label} title={metric.difference.method}>
              <dt>
                {metric.label} <Verdict of={metric} />
              </dt>
              <dd class={metric.difference.value === null ? "mdn-quiet" : undefined}>
                {metric.difference.figures}
              </dd>
              <dd>
                <Details of={metric.difference} />
              </dd>
            </div>
          ))}
      </dl>
    </>
  );
}

function Own({ of, beside }: { of: Interval | null; beside: Interval | null }) {
  return <Cell>{of && beside && <Estimate of={of} beside={beside} />}</Cell>;
}

export function MetricTable({ overview }: { overview: Overview }) {
  const judged = !overview.metric.is_movement;
  return (
    <>
      <p class="mdn-quiet mdn-subtitle">
        On all rows, with {percent(overview.confidence)} intervals.
        {judged && " The p-values are uncorrected."}
      </p>
      <Table label="Metrics" class={judged ? "mdn-metrics" : "mdn-metrics mdn-unjudged"}>
        <Row heading label="Metric">
          {["Baseline", "Candidate", "Difference", ...(judged ? ["p", "Verdict"] : [])].map(
            (name) => (
              <Cell key={name} role="columnheader">
                {name}
              </Cell>
            ),
          )}
        </Row>
        {overview.metrics.map((metric) => (
          <Row
            key={metric.label}
            label={
              <span class="mdn-stack">
                <b>{metric.label}</b>
                {metric.ideal !== null && <small>ideally {number(metric.ideal)}</small>}
              </span>
            }
          >
            <Own of={metric.baseline} beside={metric.candidate} />
            <Own of={metric.candidate} beside={metric.baseline} />
            <Cell>
              {metric.baseline && metric.difference.value !== null ? (
                <Estimate of={metric.difference} />
              ) : (
                <FromTo of={metric.difference} />
              )}
            </Cell>
            {judged && <Cell>{probability(metric.p_value)}</Cell>}
            {judged && (
              <Cell>
                <Verdict of={metric} />
              </Cell>
            )}
          </Row>
        ))}
      </Table>
      <Lines of={overview.agreement} />
    </>
  );
}
