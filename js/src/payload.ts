// Generated from views/explorer/payload.py by `make bundle`. Do not edit.

export interface Interval {
  value: number | null;
  low: number | null;
  high: number | null;
  degenerate: boolean;
  method: string;
}

export interface Figures {
  rows: number;
  share: number;
  delta: Interval;
  contribution: number;
  noise: number | null;
  slack: number;
  broken: number | null;
  fixed: number | null;
}

export interface Slice {
  id: string;
  key: string;
  code: string;
  description: string;
  label: string;
  fits_first_format: boolean;
  provenance: Record<string, unknown>;
  figures: Figures;
}

export interface Level {
  label: string;
  kept: Slice | null;
  shut_out: Figures;
}

export interface Region {
  uid: string;
  slice: Slice;
  as_check: Slice | null;
  name: string | null;
  origin: "discovered" | "segment" | "hot_spot" | "alternative" | "exploratory" | "check";
  direction: "regression" | "improvement";
  significant: boolean;
  q_value: number | null;
  note: string | null;
  features: string[];
  facts: string[];
  levels: Level[];
  hot_spots: Slice[];
  alternatives: Slice[];
}

export interface Metric {
  label: string;
  baseline: Interval;
  candidate: Interval;
  difference: Interval;
  p_value: number | null;
  verdict: string;
}

export interface Overview {
  kind: "report" | "checks";
  live: boolean;
  badge: string;
  tone: "better" | "worse" | "caution" | "neutral";
  headline: string;
  context: string;
  loss: string;
  rows: string;
  confidence: number;
  significance: number;
  root: Region;
  regions: Region[];
  metrics: Metric[];
  features: string[];
  rest: string[];
  agreement: string[];
  warnings: string[];
  methods: string[];
  cautions: string[];
}

export interface Selection {
  region: Region;
  key: string;
}

export interface Check {
  slice: Slice;
  name: string;
  tolerance: number;
  min_samples: number;
  drift: string | null;
}

export interface Gate {
  by_interval: boolean;
  margins: number[];
  headrooms: number[];
  tail: number[];
  tail_step: number;
  intervals: Record<string, Interval>;
  version: string;
  settings: string;
  code: string[];
  methods: string[];
}

export interface Term {
  feature: string;
  operator: string;
  values: string[];
  place: number | null;
}

export interface ProfileBar {
  label: string;
  rows: number;
  delta: Interval;
  inside: number;
}

export interface Profile {
  feature: string;
  ordered: boolean;
  stops: string[];
  stops_a_bar: number;
  bars: ProfileBar[];
}

export interface Details {
  key: string;
  terms: Term[];
  profiles: Profile[];
  over_time: ProfileBar[];
}

export interface RowsPage {
  page: number;
  pages: number;
  columns: string[];
  cells: string[][];
}

export interface DetailsRequest {
  kind: "details";
  key: string;
  extra_feature: string | null;
}

export interface RowsRequest {
  kind: "rows";
  key: string;
  page: number;
}

export interface WhatIfRequest {
  kind: "what_if";
  key: string;
  index: number | null;
  term: Term | null;
}
