/** What the user can do, and undo. An undo is one more edit, so it too keeps Python's changes. */
import * as changes from "./changes";
import { counted } from "./format";
import type { Check, Level, Region, Slice, TypedCondition } from "./payload";
import type { Change, Sync } from "./sync";

export class Editor {
  private readonly suiteUndos: { label: string; change: Change }[] = [];
  private whatIfUndos: { gesture?: object; change: Change }[] = [];
  /** A region that is ticked again gets its check back as it was. */
  private readonly removed = new Map<string, { check: Check; position: number }>();

  constructor(readonly sync: Sync) {}

  get checks() {
    return this.sync.shown.suite.checks;
  }

  /** The selection's conditions, with any what-if that is on its way. */
  get rule() {
    return this.sync.shown.inspected.details?.conditions ?? [];
  }

  /** What `undo` would take back. */
  get undoLabel() {
    return this.suiteUndos.at(-1)?.label;
  }

  /** The last edit to the selection, if the kernel has yet to confirm it. */
  get pendingSelection() {
    const kinds = this.sync.pending.map(({ kind }) => kind);
    return kinds.filter((kind) => kind === "select" || kind === "what_if").at(-1);
  }

  get canUndoWhatIf() {
    const { origin } = this.sync.shown.inspected.region;
    const exploring = origin === "exploratory" || this.pendingSelection === "what_if";
    return exploring && this.whatIfUndos.length > 0;
  }

  /** The metric that figures are shown in. A new check is on it. */
  get metric() {
    return this.sync.model.get("_findings").metric;
  }

  /** The ids of the checks on levels that the kernel has yet to measure. */
  get awaitedLevels() {
    const ids = new Set<string>();
    for (const edit of this.sync.pending) {
      if (edit.kind === "check_levels") for (const id of Object.keys(edit.keys)) ids.add(id);
      if (edit.kind === "remove_checks") for (const id of edit.ids) ids.delete(id);
    }
    return ids;
  }

  checkOn({ id, key }: Pick<Slice, "id" | "key">, metricName = this.metric.name) {
    return this.checks.find(
      ({ slice, metric }) => slice.id === id || (slice.key === key && metric.name === metricName),
    );
  }

  toggleCheck(slice: Slice) {
    const present = this.checkOn(slice);
    if (present) return this.removeCheck(present);
    const { metric } = this;
    const settings = { ...this.sync.shown.suite.defaults, name: slice.name };
    const { check, position } = this.removed.get(metric.name + slice.key) ?? {
      check: { slice, metric, settings, drift: null, ruling: null },
      position: null,
    };
    const undo = changes.removeChecks([check.slice.id]);
    this.editSuite(changes.addCheck(check, position), undo, `adding ${check.settings.name}`);
  }

  /** `keys` holds each level's key by its id. */
  checkLevels(metric: string, keys: Record<string, string>) {
    const ids = Object.keys(keys);
    const label = `adding ${counted(ids.length, "check")}`;
    this.editSuite(changes.checkLevels(metric, keys), changes.removeChecks(ids), label);
  }

  uncheckLevel(metric: string, { id, key, label }: Level) {
    const present = this.checkOn({ id, key }, metric);
    if (present) return this.removeCheck(present);
    const undo = changes.checkLevels(metric, { [id]: key });
    this.editSuite(changes.removeChecks([id]), undo, `removing ${label}`);
  }

  removeCheck(check: Check) {
    const { slice, metric, settings } = check;
    const position = this.checks.findIndex((other) => other.slice.id === slice.id);
    this.removed.set(metric.name + slice.key, { check, position });
    const undo = changes.addCheck(check, position);
    this.editSuite(changes.removeChecks([slice.id]), undo, `removing ${settings.name}`);
  }

  changeChecks(changed: changes.Settings, label: string) {
    const before = this.checks
      .filter(({ slice }) => Object.hasOwn(changed, slice.id))
      .map(({ slice, settings }) => {
        const old = Object.entries(settings).filter(([name]) => name in (changed[slice.id] ?? {}));
        return [slice.id, Object.fromEntries(old)];
      });
    const undo = changes.changeChecks(Object.fromEntries(before));
    this.editSuite(changes.changeChecks(changed), undo, label);
  }

  undo() {
    const last = this.suiteUndos.pop();
    if (last) this.sync.submit(last.change);
  }

  select(region: Region, key: string) {
    if (region.uid !== this.sync.shown.inspected.region.uid) this.whatIfUndos = [];
    this.sync.submit(changes.select(region, key));
  }

  /** The steps of one `gesture`, such as a drag, are undone together. */
  whatIf(conditions: TypedCondition[], gesture?: object) {
    const { region, key } = this.sync.shown.inspected;
    if (!gesture || gesture !== this.whatIfUndos.at(-1)?.gesture) {
      const unmeasured = this.pendingSelection === "what_if";
      const change = unmeasured ? changes.whatIf(this.rule) : changes.select(region, key);
      this.whatIfUndos.push({ gesture, change });
    }
    this.sync.submit(changes.whatIf(conditions));
  }

  undoWhatIf() {
    const last = this.whatIfUndos.pop();
    if (last) this.sync.submit(last.change);
  }

  private editSuite(change: Change, undo: Change, label: string) {
    this.suiteUndos.push({ label, change: undo });
    this.sync.submit(change);
  }
}
