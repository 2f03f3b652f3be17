import { interval, percent, point, probability, sharedWidth } from "../format";
import type { Interval, MetricRow, Overview } from "../payload";
import { Estimate, Lines } from "./parts";
import { Cell, Row, Table } from "./Table";

function Verdict({ of: { verdict } }: { of: MetricRow }) {
  if (verdict === "better" || verdict === "worse")
    return <b class={`mdn-word mdn-${verdict}`}>{verdict}</b>;
  return <span class="mdn-quiet">unclear</span>;
}

const own = (metric: MetricRow, model: Interval) =>
  point(model, false, sharedWidth(metric.baseline, metric.candidate));

const FIRST_LOOK = ["Accuracy", "ROC AUC", "F1", "Macro F1", "MAE", "RMSE", "R²", "Log loss"];

/** The chosen metric and the usual others, at a glance. */
export function MetricStrip({ metrics: [chosen, ...others] }: { metrics: MetricRow[] }) {
  if (!chosen) return null;
  const usual = FIRST_LOOK.flatMap((label) => others.filter((metric) => metric.label === label));
  return (
    <>
      <p class="mdn-caption">
        <small>On all rows</small>
      </p>
      <dl class="mdn-strip">
        {[chosen, ...usual].slice(0, 4).map((metric) => (
          <div key={metric.label} title={metric.difference.method}>
            <dt>
              {metric.label} <Verdict of={metric} />
            </dt>
            <dd>
              {own(metric, metric.baseline)} → <b>{own(metric, metric.candidate)}</b>
            </dd>
            <dd class="mdn-quiet">
              {point(metric.difference)} <span>({interval(metric.difference)})</span>
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}

export function MetricTable({ overview }: { overview: Overview }) {
  return (
    <>
      <p class="mdn-quiet mdn-subtitle">
        On all rows, with {percent(overview.confidence)} intervals. The p-values are uncorrected.
      </p>
      <Table label="Metrics" class="mdn-metrics">
        <Row heading label="Metric">
          {["Baseline", "Candidate", "Difference", "p", "Verdict"].map((name) => (
            <Cell key={name} role="columnheader">
              {name}
            </Cell>
          ))}
        </Row>
        {overview.metrics.map((metric) => (
          <Row key={metric.label} label={<b>{metric.label}</b>}>
            <Cell>
              <Estimate of={metric.baseline} beside={metric.candidate} />
            </Cell>
            <Cell>
              <Estimate of={metric.candidate} beside={metric.baseline} />
            </Cell>
            <Cell>
              <Estimate of={metric.difference} />
            </Cell>
            <Cell>{probability(metric.p_value)}</Cell>
            <Cell>
              <Verdict of={metric} />
            </Cell>
          </Row>
        ))}
      </Table>
      <Lines of={overview.agreement} />
    </>
  );
}
