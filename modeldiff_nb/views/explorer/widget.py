"""The explorer widget. The kernel owns the state and computes, and the front end draws."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import anywidget
import traitlets

from ...checks.suite import Suite
from ...errors import InputError
from ...exploration.profiles import Scales
from ...inference.result import RegionResult
from ...rules.conditions import Conditions, as_conditions
from ...storage.strict_json import convert, plain
from ..formats.html import bundle
from ..formats.numbers import counted
from . import payload
from .all_rows import AllRows
from .answers import Answers, Cards
from .editing import check_in, with_added, with_changed, with_removed
from .messages import EditBatch, read, reason
from .packing import RegionTree, conditions_in, key_of
from .subject import Subject
from .tuning import Tuner
from .typed import from_typed


@dataclass(frozen=True)
class _Inspection:
    """The selected `part` of a tree, the features that have a card, and the `metric` shown."""

    tree: RegionTree
    part: RegionResult
    cards: Cards
    metric: str
    packed: payload.Inspected


class Explorer(anywidget.AnyWidget):
    """A widget to filter regions, inspect their condition trees, ask "what if", and tune checks.

    Get one from ``report.explore()`` or ``result.explore()``. Both attributes can be read, set
    and observed like any ipywidgets trait. An edit made on the page while a cell runs is marked
    there, and reaches them when the cell has finished.

    Attributes
    ----------
    checks : CheckSuite
        The suite as tuned so far. A suite that you set takes the settings with which these rows
        were scored, such as their weighting, and is refused if it has another metric.
    selected : RegionResult or None
        The region that is shown in detail. It can also be set to a list of conditions, which are
        measured as by ``report.evaluate``, but for its further `metrics`.

    Examples
    --------
    >>> report = md.compare_predictions(*md.datasets.make_example(2000))
    >>> explorer = report.explore()
    >>> explorer.selected = [("x3", ">", 1)]
    >>> explorer.checks = explorer.checks.with_check(explorer.selected, name="High x3")
    >>> explorer.checks.checks[-1].description
    'x3 > 1'
    """

    _esm = bundle()

    checks: Any = traitlets.Instance(Suite)
    selected: Any = traitlets.Any(None)

    # The page only reads these. One trait holds all that changes, so it is never seen half-done.
    _overview = traitlets.Dict().tag(sync=True)
    _findings: Any = traitlets.Dict().tag(sync=True)
    _state: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, subject: Subject, checks: Suite | None = None) -> None:
        # Before a comm opens, so that a refusal leaves nothing behind.
        self._tuner = Tuner(subject)
        suite = self._tuner.accepted(subject.suite if checks is None else checks)
        self._subject = subject
        self._all_rows = AllRows(subject)
        self._scales: Scales = {}
        self._trees = {tree.uid: tree for tree in subject.trees}
        self._receipts: dict[str, payload.Receipt] = {}
        self._suite_state = self._tuner.state(suite)
        self._inspection = self._inspected(*self._place_of(subject.first_finding), subject.metric)
        super().__init__(
            _overview=plain(subject.overview),
            _findings=plain(subject.findings(subject.metric)),
            checks=suite,
            selected=subject.first_finding,
        )
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        regions = counted(len(self._subject.regions), "region")
        return f"<Explorer: {regions}, {counted(len(self.checks.checks), 'check')}>"

    @traitlets.validate("checks")
    def _fitting_suite(self, proposal: Any) -> Suite:
        return self._tuner.accepted(proposal.value)

    @traitlets.validate("selected")
    def _as_region(self, proposal: Any) -> RegionResult | None:
        region: RegionResult | None = proposal.value
        if region is None or region is self._inspection.part or self._tree_of(region):
            return region
        return self._explored(as_conditions(region, "selected")).region

    @traitlets.observe("checks")
    def _show_checks(self, change: Any) -> None:
        self._suite_state = self._tuner.state(change.new)
        self._publish()

    @traitlets.observe("selected")
    def _show_selected(self, change: Any) -> None:
        if change.new is not self._inspection.part:
            self._inspection = self._inspected(*self._place_of(change.new), self._inspection.metric)
        self._publish()

    def _publish(self) -> None:
        state = payload.ViewState(self._suite_state, self._inspection.packed, self._receipts)
        self._state = plain(state)

    def _tree_of(self, part: object) -> RegionTree | None:
        """Return a tree in which `part` can be selected: its own, if it has one."""
        trees = self._trees.values()
        own = next((tree for tree in trees if tree.region == part), None)
        return own or next((tree for tree in trees if part in list(tree.parts())), None)

    def _place_of(self, part: RegionResult | None) -> tuple[RegionTree, RegionResult]:
        return self._tree_of(part) or self._subject.trees[-1], part or self._subject.root

    def _explored(self, conditions: Conditions) -> RegionTree:
        tree = self._subject.explored(conditions)
        self._trees[tree.uid] = tree
        return tree

    def _inspected(
        self, tree: RegionTree, part: RegionResult, metric: str, cards: Cards | None = None
    ) -> _Inspection:
        cards, details = cards or {}, None
        if self._subject.describer is not None:
            cards = self._rows(metric).cards(part.conditions, cards)
            details = self._rows(metric).details(part.conditions, cards)
        region = self._subject.packed(tree, metric)
        packed = payload.Inspected(region, key_of(part.conditions), details)
        return _Inspection(tree, part, cards, metric, packed)

    def _select(self, tree: RegionTree, part: RegionResult, cards: Cards | None = None) -> None:
        self._inspection = self._inspected(tree, part, self._inspection.metric, cards)
        self.selected = part

    def _rows(self, metric: str) -> Answers:
        if self._subject.describer is None:
            raise InputError("A reopened report holds no rows.")
        return Answers(self._subject.describer_under(metric), self._scales)

    def _read(self, typed: list[payload.TypedCondition]) -> Conditions:
        describer = self._rows(self._subject.metric).describer
        return describer.bound(from_typed(typed, describer.sample.scored.table))

    def _receive(self, _: object, message: dict[str, Any], buffers: object) -> None:
        if "edits" in message:
            self._take(convert(message, EditBatch))
            return
        try:
            reply = {"answer": plain(self._answer(read(message["question"])))}
        except Exception as error:
            reply = {"error": reason(error)}
        self.send({"id": message.get("id"), **reply})

    def _take(self, batch: EditBatch) -> None:
        before = self._state
        with self.hold_sync():  # The edits' effects and their receipt go out together.
            self._receipts[batch.view] = batch.apply(self._apply, self._receipts.get(batch.view))
            self._publish()
        if self._state == before:  # Nothing was new, so the page must have missed its receipt.
            self.send_state("_state")

    def _apply(self, edit: payload.Edit) -> None:
        shown = self._inspection
        match edit:
            case payload.AddCheck():
                self.checks = with_added(self.checks, [check_in(edit)], edit.position)
            case payload.CheckWhatIf():
                new = self._tuner.checks_on([self._read(edit.conditions)], shown.metric)
                self.checks = with_added(self.checks, new)
            case payload.CheckLevels():
                rules = [conditions_in(key) for key in edit.keys.values()]
                self.checks = with_added(self.checks, self._tuner.checks_on(rules, edit.metric))
            case payload.RemoveChecks():
                self.checks = with_removed(self.checks, edit.ids)
            case payload.ChangeChecks():
                self.checks = with_changed(self.checks, edit.changes)
            case payload.Select():
                tree = self._trees[edit.uid]
                parts = (part for part in tree.parts() if key_of(part.conditions) == edit.key)
                self._select(tree, next(parts, self._subject.root))
            case payload.WhatIf():
                tree = self._explored(self._read(edit.conditions))
                self._select(tree, tree.region, shown.cards)
            case payload.ShowFeature():
                cards = self._rows(shown.metric).cards((), shown.cards, edit.feature)
                if not edit.shown:
                    del cards[edit.feature]
                self._inspection = self._inspected(shown.tree, shown.part, shown.metric, cards)
            case payload.ShowMetric():
                findings = self._subject.findings(edit.metric)
                self._inspection = self._inspected(shown.tree, shown.part, edit.metric, shown.cards)
                self._findings = plain(findings)

    def _answer(self, question: payload.Question) -> object:
        match question:
            case payload.RowsQuestion():
                return self._rows(question.metric).rows(question)
            case payload.LevelsQuestion():
                return self._rows(question.metric).levels(question)
            case payload.BreakdownQuestion():
                return self._all_rows.breakdown(question)
            case payload.CurvesQuestion():
                return self._all_rows.curves
            case payload.SuiteFileQuestion():
                return self.checks.to_json()
