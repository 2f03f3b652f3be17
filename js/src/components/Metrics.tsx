import { interval, percent, point, probability, sharedWidth } from "../format";
import type { Interval, Metric, Overview } from "../payload";
import { Estimate, Lines } from "./parts";

function Verdict({ of: { verdict } }: { of: Metric }) {
  if (verdict === "better" || verdict === "worse")
    return <b class={`mdn-word mdn-${verdict}`}>{verdict}</b>;
  return <span class="mdn-quiet">unclear</span>;
}

const own = (metric: Metric, model: Interval) =>
  point(model, false, sharedWidth(metric.baseline, metric.candidate));

const FIRST_LOOK = ["Accuracy", "ROC AUC", "F1", "Macro F1", "MAE", "RMSE", "R²", "Log loss"];

/** The chosen metric and the usual others, at a glance. */
export function MetricStrip({ metrics: [chosen, ...others] }: { metrics: Metric[] }) {
  if (!chosen) return null;
  const usual = FIRST_LOOK.flatMap((label) => others.filter((metric) => metric.label === label));
  return (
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
            {point(metric.difference)} <span>({interval(metric.difference) || "undefined"})</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function MetricTable({ overview }: { overview: Overview }) {
  return (
    <>
      <table class="mdn-table">
        <caption>
          On all rows, with {percent(overview.confidence)} intervals. The p-values are uncorrected.
        </caption>
        <thead>
          <tr>
            {["Metric", "Baseline", "Candidate", "Difference", "p", "Verdict"].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {overview.metrics.map((metric) => (
            <tr key={metric.label}>
              <th scope="row">{metric.label}</th>
              <td>
                <Estimate of={metric.baseline} beside={metric.candidate} />
              </td>
              <td>
                <Estimate of={metric.candidate} beside={metric.baseline} />
              </td>
              <td>
                <Estimate of={metric.difference} />
              </td>
              <td>{probability(metric.p_value)}</td>
              <td>
                <Verdict of={metric} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Lines of={overview.agreement} />
    </>
  );
}
