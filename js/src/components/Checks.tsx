import { useState } from "preact/hooks";
import { suiteAsJson, suiteAsPython } from "../exports";
import { counted, percent } from "../format";
import { statusOf, statusTone, suggestedTolerance, suiteNoise, suiteStatus } from "../gate";
import type { Check, Gate, Overview } from "../payload";
import { CheckCard } from "./CheckCard";
import { Lines, Pill } from "./parts";

interface Props {
  overview: Overview;
  gate: Gate;
  checks: Check[];
  setChecks(checks: Check[]): void;
}

export function Checks({ overview, gate, checks, setChecks }: Props) {
  if (!checks.length) {
    return (
      <p class="mdn-empty">
        No checks yet, and an empty suite never passes. Under Regions, tick a region or select any
        node and press “Make a check”.
      </p>
    );
  }
  const status = suiteStatus(checks, gate);
  const passing = checks.filter((check) => statusOf(check, gate) === "pass").length;
  const noise = suiteNoise(checks, gate);
  const calmer = checks.map((check) => ({
    ...check,
    tolerance: Math.max(check.tolerance, suggestedTolerance(check, gate, checks.length) ?? 0),
  }));

  return (
    <>
      <div class="mdn-title mdn-suite">
        <p role="status">
          <Pill tone={statusTone(status)}>Suite: {status}</Pill> {passing} of{" "}
          {counted(checks.length, "check")} passing on the {overview.rows}.{" "}
          {noise !== null && (
            <>
              An equally good candidate trips it <b>{percent(noise)}</b> of the time.
            </>
          )}
        </p>
        {calmer.some((check, index) => check.tolerance !== checks[index]?.tolerance) && (
          <button type="button" onClick={() => setChecks(calmer)}>
            Raise to suggested tolerances
          </button>
        )}
      </div>
      {checks.map((check) => (
        <CheckCard
          key={check.slice.id}
          check={check}
          gate={gate}
          count={checks.length}
          loss={overview.loss}
          onChange={(changed) =>
            setChecks(checks.flatMap((old) => (old === check ? (changed ?? []) : old)))
          }
        />
      ))}
      <TakeAway checks={checks} gate={gate} />
      <Lines of={overview.cautions} />
    </>
  );
}

function TakeAway({ checks, gate }: { checks: Check[]; gate: Gate }) {
  const code = suiteAsPython(checks, gate);
  const [copy, setCopy] = useState<{ code: string; worked: boolean } | null>(null);

  async function copyCode() {
    try {
      await navigator.clipboard.writeText(code);
      setCopy({ code, worked: true });
    } catch {
      setCopy({ code, worked: false });
    }
  }

  function download() {
    const href = URL.createObjectURL(
      new Blob([suiteAsJson(checks, gate)], { type: "application/json" }),
    );
    Object.assign(document.createElement("a"), { href, download: "checks.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }

  const current = copy?.code === code;
  return (
    <>
      <p class="mdn-actions">
        <button type="button" onClick={copyCode}>
          Copy as Python
        </button>
        <button type="button" onClick={download}>
          Download suite
        </button>
        <span class="mdn-quiet" role="status">
          {current &&
            (copy.worked ? "Copied." : "The clipboard is blocked here. Select the code below.")}
        </span>
      </p>
      {current && <pre class="mdn-code">{code}</pre>}
    </>
  );
}
