import assert from "node:assert/strict";
import { test } from "node:test";
import { statusOf, suiteStatus } from "../src/gate";
import type { Check, Gate } from "../src/payload";

const delta = { value: 0.3, low: 0.2, high: 0.4, degenerate: false, method: "" };
const check = (tolerance: number, min_samples = 30) =>
  ({ tolerance, min_samples, slice: { id: "a", figures: { rows: 30, slack: 0, delta } } }) as Check;
const gate = (by_interval: boolean) => ({ by_interval, intervals: {} }) as Gate;

test("a delta equal to its tolerance passes", () => {
  const statuses = [0.29, 0.3].map((tolerance) => statusOf(check(tolerance), gate(false)));
  assert.deepEqual(statuses, ["fail", "pass"]);
});

test("under the confidence policy the whole interval decides", () => {
  const statuses = [0.19, 0.2, 0.39, 0.4].map((limit) => statusOf(check(limit), gate(true)));
  assert.deepEqual(statuses, ["fail", "inconclusive", "inconclusive", "pass"]);
});

test("a suite takes its gravest status, and an empty one never passes", () => {
  const checks = [check(1), check(1, 31), check(0.3), check(0)];
  const statuses = [0, 1, 2, 3, 4].map((n) => suiteStatus(checks.slice(0, n), gate(true)));
  assert.deepEqual(statuses, ["no checks", "pass", "insufficient data", "inconclusive", "fail"]);
});
