import assert from "node:assert/strict";
import { test } from "node:test";
import { type Filters, passes, qStops } from "../src/filters";
import type { Metric, Region } from "../src/payload";

function shownAt(q: number, region: Partial<Region>, search = "", shown: Partial<Filters> = {}) {
  const whole = {
    origin: "discovered",
    figures: { share: 0.1 },
    branches: [{ kept: { description: 'score ≤ −1.55 and plan = "basic"', terms: "" } }],
    hot_spots: [{ label: "30 < income ≤ 45", terms: "income > 30 and income ≤ 45" }],
    alternatives: [],
    ...region,
  } as Region;
  return passes(whole, { q, direction: "both", share: 0, search, ...shown }, 0.05, {
    greater_is_better: true,
  } as Metric);
}

test("search finds a rule as it is typed, and its hot spots", () => {
  const found = (search: string) => shownAt(1, {}, search);
  for (const search of ["-1.55", "<=", "SCORE<=-1", "plan == basic", "income > 30"])
    assert.ok(found(search), search);
  assert.ok(!found("age"));
});

test("an unconfirmed region stays hidden at the significance level, however small its q", () => {
  const wrongSign = { significant: false, q_value: 0.001 };
  assert.deepEqual([shownAt(0.05, wrongSign), shownAt(0.1, wrongSign)], [false, true]);
});

test("an untested region shows only at q = 1, and segments are filtered too", () => {
  const untested = { significant: false, q_value: null };
  assert.deepEqual([shownAt(0.5, untested), shownAt(1, untested)], [false, true]);
  const segment = { significant: true, q_value: 0.01, origin: "segment" } as const;
  assert.deepEqual([shownAt(0.001, segment), shownAt(0.05, segment)], [false, true]);
});

test("a direction is that of the figure shown", () => {
  const recallFell = {
    direction: "improvement",
    figures: { share: 0.1, change: { value: -0.45 } },
  } as Region;
  const under = (direction: Filters["direction"]) => shownAt(1, recallFell, "", { direction });
  assert.deepEqual([under("regression"), under("improvement")], [true, false]);
});

test("the report's own significance level is a stop", () => {
  assert.deepEqual(qStops(0.02).slice(2, 5), [0.01, 0.02, 0.05]);
});
