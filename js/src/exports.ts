/** The suite as Python and as a file: the page's settings, set into parts that Python wrote. */
import type { SuiteState } from "./payload";

const indented = (lines: string[]) => lines.map((line) => `    ${line}`);
const listed = (items: string[]) => indented(items.map((item) => `${item},`));

export function suiteAsPython({ checks, code, columns, imports }: SuiteState): string {
  const used = new Set(checks.flatMap(({ slice }) => slice.features));
  const summaries = Object.entries(columns).flatMap(([name, line]) => (used.has(name) ? line : []));
  const saved = checks.flatMap(({ slice, settings }) => {
    const own = Object.entries(settings)
      .filter(([name, value]) => value !== null && !(name === "severity" && value === "fail"))
      .map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    return ["SavedCheck(", ...listed([...own, ...slice.code]), "),"];
  });
  return [
    `from modeldiff_nb import ${imports.join(", ")}`,
    "",
    "suite = CheckSuite(",
    ...listed(code),
    ...indented(["checks=[", ...indented(saved), "],"]),
    ...(summaries.length ? indented(["columns={", ...listed(summaries), "},"]) : []),
    ")",
    "",
  ].join("\n");
}

const inside = (object: string) => object.slice(1, -1);

/** Python's parts are spliced in as text, so that no digit is lost. */
export function suiteAsJson({ checks, stored }: SuiteState): string {
  const saved = checks.map(
    ({ slice, settings }) => `\n    {${inside(JSON.stringify(settings))}, ${inside(slice.stored)}}`,
  );
  return `{\n  ${inside(stored)},\n  "checks": [${saved.join(",")}\n  ]\n}\n`;
}
