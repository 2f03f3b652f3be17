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
  effective_rows: number | null;
  share: number;
  delta: Interval;
  contribution: number;
  noise: number | null;
  slack: number;
  broken: number | null;
  fixed: number | null;
}

export interface CheckSettings {
  name: string;
  max_loss_increase: number;
  min_samples: number;
}

export interface Slice {
  id: string;
  key: string;
  description: string;
  label: string;
  stored: string;
  code: string[];
  figures: Figures;
}

export interface Branch {
  kept: Slice;
  shut_out: Figures | null;
}

export interface Region {
  uid: string;
  name: string | null;
  origin: "discovered" | "segment" | "hot_spot" | "alternative" | "exploratory" | "check";
  direction: "regression" | "improvement";
  significant: boolean;
  q_value: number | null;
  note: string | null;
  rows: string;
  figures: Figures;
  facts: string[];
  branches: Branch[];
  hot_spots: Slice[];
  alternatives: Slice[];
}

export interface MetricRow {
  label: string;
  baseline: Interval;
  candidate: Interval;
  difference: Interval;
  p_value: number | null;
  verdict: string;
}

export interface Overview {
  kind: "report" | "checks";
  badge: string;
  tone: "better" | "worse" | "caution" | "neutral";
  headline: string;
  context: string;
  loss: string;
  rows: string;
  cross_validated: boolean;
  confidence: number;
  significance: number;
  metrics: MetricRow[];
  features: string[];
  rest: string[];
  agreement: string[];
  doubts: string[];
  notes: string[];
  methods: string[];
  cautions: string[];
}

export interface Ruling {
  status: "pass" | "fail" | "inconclusive" | "insufficient_data";
  noise_chance: number | null;
  suggested_tolerance: number | null;
}

export interface Check {
  slice: Slice;
  settings: CheckSettings;
  drift: string | null;
  ruling: Ruling | null;
}

export interface Gate {
  by_interval: boolean;
  margins: number[];
  headrooms: number[];
  tail: number[];
  tail_step: number;
}

export interface SuiteState {
  checks: Check[];
  defaults: CheckSettings;
  gate: Gate;
  stored: string;
  code: string[];
  imports: string[];
  methods: string[];
}

export interface TypedCondition {
  feature: string;
  operator: string;
  values: string[];
  key: string | null;
}

export interface ProfileBar {
  label: string;
  rows: number;
  delta: Interval;
  inside: number;
}

export interface Profile {
  feature: string;
  kind: "number" | "date" | "duration" | "category" | "other";
  ordered: boolean;
  stops: string[];
  stops_a_bar: number;
  places: Record<string, number>;
  levels: number;
  bars: ProfileBar[];
}

export interface Details {
  conditions: TypedCondition[];
  profiles: Profile[];
  over_time: ProfileBar[];
}

export interface Inspected {
  region: Region;
  key: string;
  details: Details | null;
}

export interface Receipt {
  applied: number;
  refusals: Record<string, string>;
}

export interface Findings {
  root: Slice;
  regions: Region[];
}

export interface ViewState {
  suite: SuiteState;
  inspected: Inspected;
  receipts: Record<string, Receipt>;
}

export interface AddCheck {
  kind: "add_check";
  stored: string;
  settings: CheckSettings;
  position: number | null;
}

export interface CheckWhatIf {
  kind: "check_what_if";
  conditions: TypedCondition[];
}

export interface RemoveCheck {
  kind: "remove_check";
  id: string;
}

export interface ChangeChecks {
  kind: "change_checks";
  changes: Record<string, Record<string, unknown>>;
}

export interface Select {
  kind: "select";
  uid: string;
  key: string;
}

export interface WhatIf {
  kind: "what_if";
  conditions: TypedCondition[];
}

export interface ShowFeature {
  kind: "show_feature";
  feature: string;
  shown: boolean;
}

export interface RowsQuestion {
  kind: "rows";
  key: string;
  page: number;
}

export interface RowsPage {
  rows: number;
  page: number;
  pages: number;
  columns: string[];
  cells: string[][];
  features_left_out: number;
}

export interface LevelsQuestion {
  kind: "levels";
  key: string;
  feature: string;
  search: string;
}

export interface SuiteFileQuestion {
  kind: "suite_file";
}

export type Edit = AddCheck | CheckWhatIf | RemoveCheck | ChangeChecks | Select | WhatIf | ShowFeature;

export type Question = RowsQuestion | LevelsQuestion | SuiteFileQuestion;
