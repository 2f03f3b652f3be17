/** What-if edits. Each gives the whole new rule from the one shown, so they build on one another. */
import type { TypedCondition } from "./payload";

type Rule = TypedCondition[];

export const WORDS: Record<string, string> = {
  "<": "<",
  "<=": "≤",
  ">": ">",
  ">=": "≥",
  "==": "=",
  "!=": "≠",
  in: "in",
  not_in: "not in",
  is_missing: "is missing",
  is_present: "is present",
};

export const isUpperBound = ({ operator }: TypedCondition) => operator.startsWith("<");

export const isThreshold = (condition: TypedCondition) =>
  isUpperBound(condition) || condition.operator.startsWith(">");

const lists = ({ operator }: TypedCondition) => ["==", "in", "is_missing"].includes(operator);

export const typed = (feature: string, operator: string, values: string[]): TypedCondition => ({
  feature,
  operator,
  values,
  key: null,
});

/** The rule with `next` in the place of the conditions `old`, or else at its end. */
export function replaced(rule: Rule, old: Rule, next: TypedCondition | null): Rule {
  const kept = rule.filter((condition) => !old.includes(condition));
  const first = rule.findIndex((condition) => old.includes(condition));
  if (next) kept.splice(first < 0 ? kept.length : first, 0, next);
  return kept;
}

const onLevels = (rule: Rule, feature: string) =>
  rule.filter((condition) => condition.feature === feature && !isThreshold(condition));

export const admits = (rule: Rule, feature: string, level: string) =>
  onLevels(rule, feature).every((own) => own.values.includes(level) === lists(own));

export const withOnly = (rule: Rule, feature: string, level: string) =>
  replaced(rule, onLevels(rule, feature), typed(feature, "in", [level]));

/** The rule with a level ticked or unticked, or null if that would leave no level. */
export function withToggled(rule: Rule, feature: string, level: string): Rule | null {
  const own = onLevels(rule, feature);
  const listing = own.some(lists);
  const named = [...new Set(own.flatMap(({ values }) => values))].filter(
    (value) => admits(rule, feature, value) === listing,
  );
  const values = named.includes(level) ? named.filter((v) => v !== level) : [...named, level];
  if (values.length) return replaced(rule, own, typed(feature, listing ? "in" : "not_in", values));
  return listing ? null : replaced(rule, own, null);
}
