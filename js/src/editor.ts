/** What the user can do, and undo. An undo is one more edit, so it too keeps Python's changes. */
import * as changes from "./changes";
import type { Check, Region, Slice, TypedCondition } from "./payload";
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

  checkOn({ id, key }: Slice) {
    return this.checks.find(({ slice }) => slice.id === id || slice.key === key);
  }

  toggleCheck(slice: Slice, name: string | null) {
    const present = this.checkOn(slice);
    if (present) return this.removeCheck(present);
    const settings = { ...this.sync.shown.suite.defaults, name: name ?? slice.description };
    const { check, position } = this.removed.get(slice.key) ?? {
      check: { slice, settings, drift: null, ruling: null },
      position: null,
    };
    const undo = changes.removeCheck(check.slice.id);
    this.editSuite(changes.addCheck(check, position), undo, `adding ${check.settings.name}`);
  }

  removeCheck(check: Check) {
    const position = this.checks.findIndex(({ slice }) => slice.id === check.slice.id);
    this.removed.set(check.slice.key, { check, position });
    const undo = changes.addCheck(check, position);
    this.editSuite(changes.removeCheck(check.slice.id), undo, `removing ${check.settings.name}`);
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
