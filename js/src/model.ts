import { useEffect, useState } from "preact/hooks";
import type { Check, Gate, Overview, Selection } from "./payload";

/** The synced traits. The kernel owns the first two; both sides write the others. */
export interface State {
  _overview: Overview;
  _gate: Gate;
  _selection: Selection | null;
  _checks: Check[];
}

export interface Reply {
  id: string;
  answer?: unknown;
  error?: string;
}

type Listener = (reply: Reply) => void;

/** The part of anywidget's model that the explorer uses. */
export interface Model {
  get<K extends keyof State>(name: K): State[K];
  set<K extends keyof State>(name: K, value: State[K]): void;
  save_changes(): void;
  on(event: string, listener: Listener): void;
  off(event: string, listener: Listener): void;
  send(message: unknown): void;
}

export function offlineModel(state: State): Model {
  const listeners = new Map<string, Set<Listener>>();
  return {
    get: (name) => state[name],
    set(name, value) {
      state[name] = value;
      for (const listener of listeners.get(`change:${name}`) ?? []) listener({ id: "" });
    },
    on: (event, listener) => listeners.set(event, new Set(listeners.get(event)).add(listener)),
    off: (event, listener) => listeners.get(event)?.delete(listener),
    save_changes() {},
    send() {},
  };
}

export function useTrait<K extends keyof State>(model: Model, name: K) {
  const [value, setValue] = useState(model.get(name));
  useEffect(() => {
    const read = () => setValue(model.get(name));
    model.on(`change:${name}`, read);
    read();
    return () => model.off(`change:${name}`, read);
  }, [model, name]);

  function write(next: State[K]) {
    model.set(name, next);
    try {
      model.save_changes();
    } catch {
      // The kernel is gone. The view keeps the change, so it can still be copied or downloaded.
    }
  }
  return [value, write] as const;
}
