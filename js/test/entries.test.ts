import assert from "node:assert/strict";
import { test } from "node:test";
import { readCount, readThreshold, readTolerance } from "../src/entries";

test("a tolerance is read whole or refused", () => {
  for (const text of ["5%", "0,25", "17,000", "1 000", "0x10", "", "-1", "1e999", "1e", "0.1.2"])
    assert.ok("error" in readTolerance(text), text);
  const read = [" 0.123 ", ".5", "1e-3", "2."].map(readTolerance);
  assert.deepEqual(read, [{ value: 0.123 }, { value: 0.5 }, { value: 0.001 }, { value: 2 }]);
});

test("a count is a whole number from one", () => {
  for (const text of ["0", "2.5", "1,000", "-3"]) assert.ok("error" in readCount(text), text);
});

test("a threshold keeps all its digits", () => {
  const large = "1152921504606847977";
  assert.deepEqual(readThreshold(large, "number"), { value: large });
  assert.ok("error" in readThreshold("1,5", "number"));
});
