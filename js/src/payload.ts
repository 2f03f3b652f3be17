// Generated from views/explorer/payload.py by `make bundle`. Do not edit.

export interface Metric {
  name: string;
  rows: string;
  label: string;
  greater_is_better: boolean;
  is_rate: boolean;
  is_movement: boolean;
  least: number | null;
  most: number | null;
}

export interface Bounds {
  value: number | null;
  low: number | null;
  high: number | null;
  degenerate: boolean;
}

export interface Interval {
  value: number | null;
  low: number | null;
  high: number | null;
  degenerate: boolean;
  method: string;
}

export interface Difference {
  value: number | null;
  low: number | null;
  high: number | null;
  degenerate: boolean;
  method: string;
  figures: string;
  details: string[];
  tone: "worse" | "better" | "neutral" | "moved";
}

export interface Figures {
  rows: number;
  share: number;
  change: Difference;
  contribution: number;
  broken: number | null;
  fixed: number | null;
}

export interface Losses {
  effective_rows: number | null;
  baseline: number | null;
  delta: Bounds;
  candidate: Bounds;
  noise: number | null;
  candidate_noise: number | null;
  base: number | null;
  usual_base: number | null;
}

export interface CheckSettings {
  name: string;
  max_loss_increase: number | null;
  max_relative_increase: number | null;
  limit: number | null;
  min_samples: number;
  severity: "fail" | "warn";
}

export interface Slice {
  id: string;
  key: string;
  name: string;
  description: string;
  terms: string;
  label: string;
  stored: string;
  code: string[];
  features: string[];
  sampled: boolean;
  figures: Figures;
  losses: Losses;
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
  within_noise: boolean;
  rows: string;
  tree_rows: string;
  figures: Figures;
  suspect: string | null;
  onset: string | null;
  facts: string[];
  branches: Branch[];
  hot_spots: Slice[];
  alternatives: Slice[];
}

export interface MetricRow {
  label: string;
  baseline: Interval | null;
  candidate: Interval | null;
  difference: Difference;
  ideal: number | null;
  p_value: number | null;
  verdict: string | null;
}

export interface Section {
  title: string;
  headers: string[];
  rows: string[][];
  lines: string[];
}

export interface Overview {
  kind: "report" | "checks";
  badge: string;
  tone: "better" | "worse" | "caution" | "neutral";
  headline: string;
  context: string;
  metric: Metric;
  choices: Metric[];
  has_curves: boolean;
  rows: string;
  rows_by_count: Record<string, string>;
  sampled: boolean;
  cross_validated: boolean;
  confidence: number;
  significance: number;
  metrics: MetricRow[];
  features: string[];
  inputs: Section | null;
  rest: string[];
  agreement: string[];
  reseeded: boolean;
  suggests: boolean;
  notes: string[];
  methods: string[];
}

export interface Ruling {
  status: "pass" | "fail" | "inconclusive" | "insufficient_data";
  noise_chance: number | null;
  suggested_tolerance: number | null;
}

export interface Check {
  slice: Slice;
  metric: Metric;
  settings: CheckSettings;
  drift: string | null;
  ruling: Ruling | null;
}

export interface Gate {
  by_interval: boolean;
  rounding: number;
  margins: number[];
  headrooms: number[];
  tail: number[];
  tail_step: number;
}

export interface Doubt {
  message: string;
  accepted: string | null;
}

export interface SuiteState {
  checks: Check[];
  defaults: CheckSettings;
  gate: Gate;
  stored: string;
  code: string[];
  columns: Record<string, string>;
  imports: string[];
  doubts: Doubt[];
  in_doubt: boolean;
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
  change: Difference;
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

export interface Trace {
  along: string;
  ordered: boolean;
  places: string[];
  baseline: number[];
  candidate: number[];
  outcome: number[];
}

export interface Details {
  facts: string[];
  conditions: TypedCondition[];
  profiles: Profile[];
  on_both_sides: boolean;
  over_time: ProfileBar[];
  series: Trace | null;
}

export interface Pictures {
  along_suspect: Trace | null;
  over_time: ProfileBar[];
}

export interface Inspected {
  region: Region;
  key: string;
  details: Details | null;
  pictures: Pictures | null;
}

export interface Receipt {
  applied: number;
  refusals: Record<string, string>;
}

export interface Findings {
  metric: Metric;
  root: Slice;
  sampled_root: Slice | null;
  regions: Region[];
}

export interface Step {
  id: string;
  label: string;
}

export interface Log {
  steps: Step[];
  at: number;
}

export interface ViewState {
  suite: SuiteState;
  inspected: Inspected;
  log: Log;
  what_ifs: Log;
  receipts: Record<string, Receipt>;
}

export interface SuiteEdit {
  label: string;
}

export interface AddCheck {
  label: string;
  kind: "add_check";
  stored: string;
  settings: CheckSettings;
  position: number | null;
}

export interface CheckWhatIf {
  label: string;
  kind: "check_what_if";
  conditions: TypedCondition[];
  metric: string | null;
}

export interface CheckLevels {
  label: string;
  kind: "check_levels";
  metric: string;
  keys: Record<string, string>;
}

export interface RemoveChecks {
  label: string;
  kind: "remove_checks";
  ids: string[];
}

export interface ChangeChecks {
  label: string;
  kind: "change_checks";
  changes: Record<string, Record<string, unknown>>;
}

export interface AcceptDoubt {
  label: string;
  kind: "accept_doubt";
  doubt: number;
  reason: string;
}

export interface SuggestChecks {
  label: string;
  kind: "suggest_checks";
}

export interface Restore {
  label: string;
  kind: "restore";
  file: string;
}

export interface Move {
  kind: "move_suite" | "move_what_if";
  step: string;
  back: boolean;
}

export interface Select {
  kind: "select";
  uid: string;
  key: string;
}

export interface WhatIf {
  kind: "what_if";
  conditions: TypedCondition[];
  gesture: string | null;
}

export interface ShowFeature {
  kind: "show_feature";
  feature: string;
  shown: boolean;
}

export interface ShowMetric {
  kind: "show_metric";
  metric: string;
}

export interface RowsQuestion {
  kind: "rows";
  key: string;
  metric: string;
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
  metric: string;
  feature: string;
  search: string;
}

export interface BreakdownQuestion {
  kind: "breakdown";
  metric: string;
  feature: string;
  search: string;
  order: "level" | "rows" | "worst";
  page: number;
}

export interface Level {
  id: string;
  key: string;
  label: string;
  rows: number;
  share: number;
  change: Difference;
}

export interface Breakdown {
  feature: string;
  metric: Metric;
  matching: number;
  page: number;
  pages: number;
  levels: Level[];
  checkable: Record<string, string>;
}

export interface CurvesQuestion {
  kind: "curves";
}

export interface OperatingCurve {
  thresholds: number[];
  true_positives: number[];
  false_positives: number[];
  own: number;
}

export interface ReliabilityBin {
  predicted: number;
  observed: Interval;
  rows: number;
}

export interface Curves {
  of_quantiles: boolean;
  operating: OperatingCurve[];
  log_from: number | null;
  false_positive_cost: number;
  false_negative_cost: number;
  reliability: ReliabilityBin[][];
}

export interface SuiteFileQuestion {
  kind: "suite_file";
}

export type Edit = AddCheck | CheckWhatIf | CheckLevels | RemoveChecks | ChangeChecks | AcceptDoubt | SuggestChecks | Restore | Move | Select | WhatIf | ShowFeature | ShowMetric;

export type Question = RowsQuestion | LevelsQuestion | BreakdownQuestion | CurvesQuestion | SuiteFileQuestion;
