import assert from "node:assert/strict";
import { test } from "node:test";
import { changeChecks } from "../src/changes";
import type { Model } from "../src/model";
import type { Edit } from "../src/payload";
import { Sync } from "../src/sync";

function connected() {
  const sent: { view: string; first: number; edits: Edit[] }[] = [];
  const check = (id: string) => ({ slice: { id }, settings: { min_samples: 30 } });
  const log = { steps: [{ id: "start", label: "" }], at: 0 };
  let state = { suite: { checks: [check("a")] }, log, receipts: {} };
  let notify = () => {};
  const model = {
    get: () => state,
    on(_: string, listener: () => void) {
      notify = listener;
    },
    off() {},
    send: (message: (typeof sent)[number]) => sent.push(message),
  };
  const sync = new Sync(model as unknown as Model, 1);
  function publish(ids: string[], applied: number, refusals = {}) {
    const receipts = { [sent[0]?.view ?? ""]: { applied, refusals } };
    state = { suite: { checks: ids.map(check) }, log, receipts };
    notify();
  }
  const edit = (min_samples: number) => sync.submit(changeChecks({ a: { min_samples } }, "tuning"));
  const shown = () => sync.shown.suite.checks.map(({ settings }) => settings.min_samples);
  return { sync, sent, publish, edit, shown };
}

test("an unconfirmed edit stays on top of whatever Python does", () => {
  const { publish, edit, shown } = connected();
  edit(5);
  publish(["a", "b"], 0);
  assert.deepEqual(shown(), [5, 30]);
});

test("each message holds the edits that are still unconfirmed", () => {
  const { sent, publish, edit } = connected();
  edit(1);
  edit(2);
  publish(["a"], 1);
  edit(3);
  const numbers = sent.map(({ first, edits }) => edits.map((_, index) => first + index));
  assert.deepEqual(numbers, [[1], [1, 2], [2, 3]]);
});

test("silence is noticed, and a refused edit is taken back with its reason", async () => {
  const { sync, publish, edit, shown } = connected();
  edit(5);
  await new Promise((resolve) => setTimeout(resolve, 20));
  assert.ok(sync.silent);
  publish(["a"], 1, { 1: "No." });
  assert.deepEqual([shown(), sync.refusals[0]?.reason, sync.silent], [[30], "No.", false]);
});
