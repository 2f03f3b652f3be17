import { useState } from "preact/hooks";
import { type Axis, axisFor } from "../axis";
import { type Filters, type Order, passes, sorted } from "../filters";
import { counted, number, probability, type Tone, toneOf } from "../format";
import { checkOn } from "../gate";
import type { Check, Overview, Region, Selection, Slice } from "../payload";
import { FilterBar } from "./FilterBar";
import { Estimate, Glyph, IntervalBar, Lines, Size, Ticks } from "./parts";

export interface Browsing {
  overview: Overview;
  selection: Selection | null;
  select(selection: Selection): void;
  checks: Check[];
  toggleCheck(slice: Slice, name: string | null): void;
}

export function regionTone(region: Region): Tone {
  if (region.origin === "check") return toneOf(region.slice.figures.delta);
  return !region.significant ? "neutral" : region.direction === "regression" ? "worse" : "better";
}

export function RegionList(props: Browsing) {
  const { regions, significance, kind, loss, rest } = props.overview;
  const [filters, setFilters] = useState<Filters>({
    q: significance,
    direction: "both",
    share: 0,
    search: "",
  });
  const [order, setOrder] = useState<Order | null>(null);
  const shown = sorted(
    regions.filter((region) => passes(region, filters, significance)),
    order,
  );
  const segments = shown.filter((region) => region.origin === "segment");
  const axis = axisFor(shown.map((region) => region.slice.figures.delta));
  const hidden = regions.length - shown.length;

  function heading(key: Order["key"], text: string, title: string) {
    const active = order?.key === key;
    return (
      <th
        class={`mdn-by-${key}`}
        aria-sort={active ? (order.descending ? "descending" : "ascending") : undefined}
      >
        <button
          type="button"
          class="mdn-plain"
          title={title}
          onClick={() => setOrder({ key, descending: active ? !order.descending : key !== "q" })}
        >
          {text}
          {active && (order.descending ? " ↓" : " ↑")}
        </button>
      </th>
    );
  }
  const row = (region: Region) => (
    <RegionRow key={region.uid} region={region} axis={axis} {...props} />
  );

  return (
    <>
      {regions.length > 0 && (
        <FilterBar
          filters={filters}
          onChange={setFilters}
          significance={kind === "report" ? significance : null}
        />
      )}
      {shown.length ? (
        <table class="mdn-table mdn-regions" aria-label="Regions">
          <thead>
            <tr>
              <th>Region</th>
              {heading("rows", "Rows", "Sort by size")}
              {heading("delta", `Δ ${loss}`, "Candidate minus baseline: positive is worse")}
              <td class="mdn-bars">
                <Ticks axis={axis} />
              </td>
              {heading("adds", "Adds", "What it adds to the overall mean loss: share times delta")}
              {heading("q", "q", "p-value corrected for the number of regions tested")}
              <th>Check</th>
            </tr>
          </thead>
          <tbody>{shown.filter((region) => region.origin !== "segment").map(row)}</tbody>
          {segments.length > 0 && (
            <tbody>
              <tr>
                <th colSpan={7} scope="rowgroup" class="mdn-group">
                  Declared segments, on all rows, with Holm-corrected p-values
                </th>
              </tr>
              {segments.map(row)}
            </tbody>
          )}
        </table>
      ) : (
        <p class="mdn-empty">
          {regions.some((region) => region.significant || region.origin !== "discovered")
            ? "No region passes these filters."
            : "No findings."}
        </p>
      )}
      <p class="mdn-quiet mdn-count" role="status">
        {hidden > 0 && (
          <>
            {counted(hidden, "region")} hidden.{" "}
            <button
              type="button"
              class="mdn-link"
              onClick={() => setFilters({ q: 1, direction: "both", share: 0, search: "" })}
            >
              Show all
            </button>
          </>
        )}
      </p>
      <Lines of={rest} />
    </>
  );
}

function RegionRow({ region, axis, ...props }: Browsing & { region: Region; axis: Axis }) {
  const { slice, name } = region;
  const tone = regionTone(region);
  const current = props.selection?.region.uid === region.uid;
  return (
    <tr class={current ? "mdn-current" : undefined}>
      <th scope="row">
        <button
          type="button"
          class="mdn-plain mdn-pick"
          aria-pressed={current}
          onClick={() => props.select({ region, key: slice.key })}
        >
          <Glyph tone={tone} />
          <span class="mdn-stack">
            <span class="mdn-clamp" title={slice.description}>
              {name ?? slice.description}
            </span>{" "}
            {name && name !== slice.description && (
              <small class="mdn-clamp">{slice.description}</small>
            )}{" "}
            {region.note && <small>Not confirmed: {region.note}</small>}
          </span>
        </button>
      </th>
      <td>
        <Size of={slice.figures} />
      </td>
      <td>
        <Estimate of={slice.figures.delta} />
      </td>
      <td class="mdn-bars">
        <IntervalBar of={slice.figures.delta} axis={axis} tone={tone} />
      </td>
      <td class="mdn-by-adds">{number(slice.figures.contribution, true)}</td>
      <td>{probability(region.q_value)}</td>
      <td>
        <input
          type="checkbox"
          aria-label={`Check on ${name ?? slice.description}`}
          checked={!!checkOn(slice, props.checks)}
          onChange={() => props.toggleCheck(region.as_check ?? slice, name)}
        />
      </td>
    </tr>
  );
}
