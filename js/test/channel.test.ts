import assert from "node:assert/strict";
import { test } from "node:test";
import { Channel } from "../src/channel";
import { type Model, type Reply, SILENT } from "../src/model";

function connected(patience?: number) {
  const sent: { id: string; question: object }[] = [];
  const heard: unknown[] = [];
  const listeners = new Set<(reply: Reply) => void>();
  const model = {
    on: (_: string, listener: (reply: Reply) => void) => listeners.add(listener),
    off: (_: string, listener: (reply: Reply) => void) => listeners.delete(listener),
    send: (message: (typeof sent)[number]) => sent.push(message),
  } as unknown as Model;
  const hear = (value: unknown) => void heard.push(value);
  const channel = new Channel(model, { answer: hear, problem: hear }, patience);
  function reply(to: number, content: Omit<Reply, "id">) {
    for (const listener of listeners) listener({ id: sent[to]?.id ?? "another view", ...content });
  }
  return { channel, sent, heard, reply };
}

test("only the newest question is answered, and those in between are never sent", () => {
  const { channel, sent, heard, reply } = connected();
  for (const n of [1, 2, 3]) channel.ask({ n });
  reply(0, { answer: "first" });
  reply(1, { answer: "third" });
  reply(0, { answer: "first, again" });
  assert.deepEqual(
    sent.map(({ question }) => question),
    [{ n: 1 }, { n: 3 }],
  );
  assert.deepEqual(heard, ["third"]);
});

test("an answer to a cancelled question, or to another view, is dropped", () => {
  const { channel, heard, reply } = connected();
  channel.ask({});
  reply(5, { answer: "not ours" });
  channel.cancel();
  reply(0, { answer: "too late" });
  assert.deepEqual(heard, []);
});

test("silence is reported, and a late error still arrives", async () => {
  const { channel, heard, reply } = connected(1);
  channel.ask({});
  await new Promise((resolve) => setTimeout(resolve, 20));
  reply(0, { error: "No such level." });
  assert.deepEqual(heard, [SILENT, "No such level."]);
});
