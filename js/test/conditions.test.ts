import assert from "node:assert/strict";
import { test } from "node:test";
import { admits, typed, withToggled } from "../src/conditions";

const age = typed("age", ">", ["60"]);
const plan = (operator: string, ...values: string[]) => typed("plan", operator, values);

test("a tick changes that level alone, and the condition keeps its place", () => {
  const rules = [[plan("==", "a")], [plan("!=", "a")], [plan("in", "a", "b"), plan("!=", "b")], []];
  for (const own of rules) {
    const rule = [...own, age];
    const next = withToggled(rule, "plan", "c") ?? [];
    for (const level of ["a", "b", "c"])
      assert.equal(admits(next, "plan", level) !== admits(rule, "plan", level), level === "c");
    assert.equal(next.indexOf(age), own.length ? 1 : 0);
  }
});

test("a level that is ticked after 'is missing' is the region", () => {
  assert.deepEqual(withToggled([plan("is_missing")], "plan", "a"), [plan("in", "a")]);
});

test("the only level cannot be unticked, and ticking the last drops the condition", () => {
  assert.equal(withToggled([plan("==", "a")], "plan", "a"), null);
  assert.deepEqual(withToggled([plan("!=", "a"), age], "plan", "a"), [age]);
});
