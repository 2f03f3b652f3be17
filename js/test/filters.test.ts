import assert from "node:assert/strict";
import { test } from "node:test";
import { passes, qStops } from "../src/filters";
import type { Region } from "../src/payload";

function shownAt(q: number, region: Partial<Region>) {
  const slice = { description: "age > 60", figures: { share: 0.1 } };
  const whole = { origin: "discovered", features: [], slice, ...region } as Region;
  return passes(whole, { q, direction: "both", share: 0, search: "" }, 0.05);
}

test("an unconfirmed region stays hidden at the significance level, however small its q", () => {
  const wrongSign = { significant: false, q_value: 0.001 };
  assert.deepEqual([shownAt(0.05, wrongSign), shownAt(0.1, wrongSign)], [false, true]);
});

test("an untested region shows only at q = 1, and a declared segment always", () => {
  const untested = { significant: false, q_value: null };
  assert.deepEqual([shownAt(0.5, untested), shownAt(1, untested)], [false, true]);
  assert.ok(shownAt(0.001, { ...untested, origin: "segment" }));
});

test("the report's own significance level is a stop", () => {
  assert.deepEqual(qStops(0.02).slice(2, 5), [0.01, 0.02, 0.05]);
});
