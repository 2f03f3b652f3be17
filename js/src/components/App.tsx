import { useState } from "preact/hooks";
import { checkOn, newCheck, statusOf, statusTone, suiteStatus } from "../gate";
import { type Model, useTrait } from "../model";
import type { Slice } from "../payload";
import { Checks } from "./Checks";
import { Inspector } from "./Inspector";
import { MetricStrip, MetricTable } from "./Metrics";
import { Lines, Notice, Pill } from "./parts";
import { RegionList } from "./RegionList";
import { Tabs } from "./Tabs";

/** JupyterLab binds plain keys on whatever has the focus: arrows move cells, and "b" adds one. */
function keepFromNotebook(event: KeyboardEvent) {
  const runsCell = event.key === "Enter" && event.shiftKey;
  if (!(event.ctrlKey || event.metaKey || runsCell || event.key === "Escape"))
    event.stopPropagation();
}

export function App({ model }: { model: Model }) {
  const [overview] = useTrait(model, "_overview");
  const [gate] = useTrait(model, "_gate");
  const [checks, setChecks] = useTrait(model, "_checks");
  const [selection, select] = useTrait(model, "_selection");
  const [tab, setTab] = useState(overview.kind === "checks" ? "Checks" : "Regions");
  const status = suiteStatus(checks, gate);

  function toggleCheck(slice: Slice, name: string | null) {
    const old = checkOn(slice, checks);
    setChecks(old ? checks.filter((check) => check !== old) : [...checks, newCheck(slice, name)]);
  }
  const shared = { overview, selection, select, checks, toggleCheck };
  const suiteBadge = checks.length > 0 && (
    <Pill tone={statusTone(status)}>
      {checks.filter((check) => statusOf(check, gate) === "pass").length} of {checks.length} pass
    </Pill>
  );

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only keeps keys from the notebook
    <div class="mdn" data-lm-suppress-shortcuts="true" onKeyDown={keepFromNotebook}>
      <div class={`mdn-head mdn-${overview.tone}`}>
        <p class="mdn-headline">{overview.headline}</p>
        <p class="mdn-context">
          <Pill tone={overview.tone}>{overview.badge}</Pill> {overview.context}
        </p>
      </div>
      <MetricStrip metrics={overview.metrics} />
      {overview.warnings.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
      <Tabs current={tab} onChange={setTab} badges={{ Checks: suiteBadge }}>
        {{
          Regions: (
            <>
              <RegionList {...shared} />
              <Inspector model={model} {...shared} />
            </>
          ),
          Checks: <Checks overview={overview} gate={gate} checks={checks} setChecks={setChecks} />,
          Metrics: overview.metrics.length > 0 && <MetricTable overview={overview} />,
          Methods: <Lines of={[...new Set([...overview.methods, ...gate.methods])]} />,
        }}
      </Tabs>
    </div>
  );
}
