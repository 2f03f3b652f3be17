import type { Findings, Overview, ViewState } from "./payload";

/** The synced traits. The kernel owns them all, and the page only reads them. */
export interface Traits {
  _overview: Overview;
  _findings: Findings;
  _state: ViewState;
}

export interface Reply {
  id: string;
  answer?: unknown;
  error?: string;
}

type Listener = (reply: Reply) => void;

/** The part of anywidget's model that the explorer uses. A saved page has no way to `send`. */
export interface Model {
  get<K extends keyof Traits>(name: K): Traits[K];
  on(event: string, listener: Listener): void;
  off(event: string, listener: Listener): void;
  send?(message: unknown): void;
}

export const offlineModel = (traits: Traits): Model => ({
  get: (name) => traits[name],
  on() {},
  off() {},
});

/** How long the kernel may be silent, in milliseconds, before the page says so. */
export const PATIENCE = 4000;

export const SILENT =
  "The kernel is not answering. It may be busy; if it was restarted, run this cell again.";
