/** Each edit that the page can make, with its preview. */
import type {
  Check,
  CheckSettings,
  Edit,
  Inspected,
  Region,
  TypedCondition,
  ViewState,
} from "./payload";
import type { Change } from "./sync";

/** The changed settings of each check, by its id. */
export type Settings = Record<string, Partial<CheckSettings>>;

export const editsSuite = ({ kind }: Edit) =>
  !["select", "what_if", "show_feature", "show_metric"].includes(kind);

export const changesCount = (edit: Edit) => editsSuite(edit) && edit.kind !== "change_checks";

const onChecks = (change: (checks: Check[]) => Check[]) => (state: ViewState) => ({
  ...state,
  suite: { ...state.suite, checks: change(state.suite.checks) },
});

const onInspected = (change: (old: Inspected) => Partial<Inspected>) => (state: ViewState) => ({
  ...state,
  inspected: { ...state.inspected, ...change(state.inspected) },
});

/** Every ruling depends on the number of checks. */
const unruled = (checks: Check[]) => checks.map((check) => ({ ...check, ruling: null }));

export const addCheck = (check: Check, position: number | null): Change => ({
  edit: { kind: "add_check", stored: check.slice.stored, settings: check.settings, position },
  preview: onChecks((checks) => {
    if (checks.some(({ slice }) => slice.id === check.slice.id)) return checks;
    const at = position ?? checks.length;
    return unruled([...checks.slice(0, at), check, ...checks.slice(at)]);
  }),
});

export const checkWhatIf = (conditions: TypedCondition[]): Change => ({
  edit: { kind: "check_what_if", conditions },
  preview: onChecks(unruled),
});

export const checkLevels = (metric: string, keys: Record<string, string>): Change => ({
  edit: { kind: "check_levels", metric, keys },
  preview: onChecks(unruled),
});

export const removeChecks = (ids: string[]): Change => ({
  edit: { kind: "remove_checks", ids },
  preview: onChecks((checks) => unruled(checks.filter(({ slice }) => !ids.includes(slice.id)))),
});

export const changeChecks = (changes: Settings): Change => ({
  edit: { kind: "change_checks", changes },
  preview: onChecks((checks) =>
    checks.map((check) => {
      if (!Object.hasOwn(changes, check.slice.id)) return check;
      const settings = { ...check.settings, ...changes[check.slice.id] };
      return { ...check, settings, ruling: null };
    }),
  ),
});

export const select = (region: Region, key: string): Change => ({
  edit: { kind: "select", uid: region.uid, key },
  preview: onInspected(() => ({ region, key })),
});

export const whatIf = (conditions: TypedCondition[]): Change => ({
  edit: { kind: "what_if", conditions },
  preview: onInspected(({ details }) => ({ details: details && { ...details, conditions } })),
});

export const showMetric = (metric: string): Change => ({
  edit: { kind: "show_metric", metric },
  preview: (state) => state,
});

export const showFeature = (feature: string, shown: boolean): Change => ({
  edit: { kind: "show_feature", feature, shown },
  preview: (state) => state,
});
