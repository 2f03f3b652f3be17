import assert from "node:assert/strict";
import { test } from "node:test";
import { gravest, type Status } from "../src/gate";

// Each check's own ruling is compared with Python's in tests/views/test_front_end.py.
test("a suite takes its gravest status, and an empty one never passes", () => {
  const statuses: Status[] = ["pass", "insufficient_data", "inconclusive", "pending", "fail"];
  const found = [0, 1, 2, 3, 4, 5].map((count) => gravest(statuses.slice(0, count)));
  assert.deepEqual(found, ["no_checks", ...statuses]);
});
