/** The tuned suite as Python and as a file. Neither needs a kernel. */
import type { Check, Gate } from "./payload";

function python(value: unknown): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const items = Object.entries(value).map(([key, item]) => `${python(key)}: ${python(item)}`);
  return `{${items.join(", ")}}`;
}

export function suiteAsPython(checks: Check[], gate: Gate): string {
  const policy = gate.code.some((line) => line.startsWith("decision_policy="));
  const saved = checks.flatMap(({ slice, name, tolerance, min_samples }) => [
    "        SavedCheck(",
    `            name=${python(name)},`,
    `            conditions=${slice.code},`,
    `            max_loss_increase=${python(tolerance)},`,
    `            min_samples=${python(min_samples)},`,
    `            check_id=${python(slice.id)},`,
    `            provenance=${python(slice.provenance)},`,
    "        ),",
  ]);
  return [
    `from modeldiff_nb import ${policy ? "CheckDecisionPolicy, " : ""}CheckSuite, Condition, SavedCheck`,
    "",
    "suite = CheckSuite(",
    ...gate.code.map((line) => `    ${line},`),
    "    checks=[",
    ...saved,
    "    ],",
    ")",
    "",
  ].join("\n");
}

/** Conditions and settings are spliced in as the kernel wrote them, so no digit is lost. */
export function suiteAsJson(checks: Check[], gate: Gate): string {
  const version = checks.every(({ slice }) => slice.fits_first_format) ? gate.version : "2.0";
  const saved = checks.map(({ slice, name, tolerance, min_samples }) => {
    const { id, provenance } = slice;
    const rest = { id, name, max_loss_increase: tolerance, min_samples, provenance };
    return `\n    ${JSON.stringify(rest).slice(0, -1)},"conditions":${slice.key}}`;
  });
  const fields = [`"schema_version": "${version}"`, gate.settings.slice(1, -1)];
  return `{\n  ${fields.join(",\n  ")},\n  "checks": [${saved.join(",")}\n  ]\n}\n`;
}
