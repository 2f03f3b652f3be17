/** The page without its components, for Python's tests to drive: a command a line, and a reply. */
import { createInterface } from "node:readline";
import { Editor } from "../src/editor";
import { suiteAsJson, suiteAsPython } from "../src/exports";
import type { Model, Traits } from "../src/model";
import { suiteStanding } from "../src/standing";
import { Sync } from "../src/sync";

const storage = new Map<string, string>();
const localStorage = { getItem: storage.get.bind(storage), setItem: storage.set.bind(storage) };
Object.defineProperty(globalThis, "localStorage", { value: localStorage });

const sent: unknown[] = [];
let traits: Traits;
let editor: Editor | undefined;
let notify = () => {};
const model = {
  get: (name: keyof Traits) => traits[name],
  on(_: string, listener: () => void) {
    notify = listener;
  },
  off() {},
  send: (message: unknown) => sent.push(message),
} as unknown as Model;

for await (const line of createInterface(process.stdin)) {
  const command = JSON.parse(line);
  traits = command.traits;
  if (command.method === "open" || !editor) {
    editor?.sync.close();
    editor = new Editor(new Sync(model));
  } else notify();
  const { sync } = editor;
  for (const owner of [editor, sync])
    Reflect.get(owner, command.method)?.apply(owner, command.with);
  const { suite } = sync.shown;
  const { status, provisional } = suiteStanding(editor);
  const exports = { file: suiteAsJson(suite), code: suiteAsPython(suite) };
  console.log(JSON.stringify({ sent: sent.splice(0), status, provisional, ...exports }));
}
editor?.sync.close();
