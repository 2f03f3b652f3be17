"""All of an explorer's state as one value, and what each edit makes of it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...checks.suite import Suite
from ...errors import InputError
from ...exploration.profiles import Scales
from ...inference.result import RegionResult
from ...rules.conditions import Conditions, as_conditions
from ...storage.strict_json import plain
from . import payload
from .answers import Answers, Cards
from .editing import check_in, with_added, with_changed, with_removed
from .exports import fingerprint
from .log import Log
from .packing import RegionTree, conditions_in, key_of
from .subject import Subject
from .tuning import Tuner
from .typed import from_typed


@dataclass(frozen=True)
class Selection:
    """A `part` of a tree. Nothing is selected where it is None, and all rows are shown."""

    tree: RegionTree
    part: RegionResult | None


@dataclass(frozen=True)
class Session:
    """The logs, and their current values as they were measured for the page.

    An edit makes a whole new session, so one that fails or is interrupted leaves no trace.
    """

    suites: Log[Suite]
    measured: payload.SuiteState
    selections: Log[Selection]
    cards: Cards
    inspected: payload.Inspected
    findings: payload.Findings
    receipts: dict[str, payload.Receipt] = field(default_factory=dict)

    @property
    def checks(self) -> Suite:
        return self.suites.value

    @property
    def selected(self) -> RegionResult | None:
        return self.selections.value.part

    @property
    def packed(self) -> payload.ViewState:
        logs = self.suites.packed, self.selections.packed
        return payload.ViewState(self.measured, self.inspected, *logs, self.receipts)


@dataclass(frozen=True)
class Editor:
    """Makes each session from the one before. It keeps only what is slow to measure again."""

    subject: Subject
    _scales: Scales = field(default_factory=dict)
    _whole_scales: Scales = field(default_factory=dict)
    _pictures: dict[tuple[str, str], payload.Pictures] = field(default_factory=dict)

    @cached_property
    def _tuner(self) -> Tuner:
        return Tuner(self.subject)

    @cached_property
    def _trees(self) -> dict[str, RegionTree]:
        return {tree.uid: tree for tree in self.subject.trees}

    def started(self, suite: Suite) -> Session:
        subject, suite = self.subject, self._tuner.accepted(suite)
        findings = subject.findings(subject.metric)
        measured, selection = self._tuner.state(suite), self._found(subject.first_finding)
        return Session(
            Log.starting(suite, fingerprint(subject.overview, measured)),
            measured,
            Log.starting(selection),
            *self._inspected(selection, subject.metric, {}),
            findings,
        )

    def with_suite(self, session: Session, step: payload.Step, suite: Suite) -> Session:
        return self._at_suite(session, session.suites.after(step, self._tuner.accepted(suite)))

    def with_selected(self, session: Session, region: object) -> Session:
        """A new selection ends the what-ifs, so that no undo can take it away."""
        return self._at_selection(session, Log.starting(self._found(region)), {})

    def edited(self, session: Session, edit: payload.Edit, name: str) -> Session:
        """Return the session after an edit from the page, whose step gets that `name`."""
        selections, metric = session.selections, session.findings.metric.name
        match edit:
            case payload.SuiteEdit():
                suite = self._edited_suite(session.checks, edit, metric)
                return self.with_suite(session, payload.Step(name, edit.label), suite)
            case payload.Move(kind="move_suite"):
                return self._at_suite(session, session.suites.moved(edit))
            case payload.Move():
                return self._at_selection(session, selections.moved(edit), session.cards)
            case payload.Select():
                tree = self._trees[edit.uid]
                parts = (part for part in tree.parts() if key_of(part.conditions) == edit.key)
                chosen = Selection(tree, next(parts, self.subject.root))
                if tree.uid == selections.value.tree.uid:
                    return self._at_selection(
                        session, selections.after(selections.step, chosen), {}
                    )
                return self._at_selection(session, Log.starting(chosen), {})
            case payload.WhatIf():
                tree = self._explored(self._read(edit.conditions))
                step = payload.Step(edit.gesture or name, "")
                selections = selections.after(step, Selection(tree, tree.region))
                return self._at_selection(session, selections, session.cards)
            case payload.ShowFeature():
                cards = self.answers(metric).cards((), session.cards, edit.feature)
                if not edit.shown:
                    del cards[edit.feature]
                return self._at_selection(session, selections, cards)
            case payload.ShowMetric():
                session = replace(session, findings=self.subject.findings(edit.metric))
                return self._at_selection(session, selections, session.cards)

    def answers(self, metric: str) -> Answers:
        if self.subject.describer is None:
            raise InputError("A reopened report holds no rows.")
        return Answers(
            self.subject.describer_under(metric),
            self.subject.whole_under(metric),
            self._scales,
            self._whole_scales,
        )

    def _edited_suite(self, suite: Suite, edit: payload.SuiteEdit, metric: str) -> Suite:
        match edit:
            case payload.AddCheck():
                return with_added(suite, [check_in(edit)], edit.position)
            case payload.CheckWhatIf():
                rules = [self._read(edit.conditions)]
                return with_added(suite, self._tuner.checks_on(rules, edit.metric or metric))
            case payload.CheckLevels():
                rules = [conditions_in(key) for key in edit.keys.values()]
                return with_added(suite, self._tuner.checks_on(rules, edit.metric))
            case payload.RemoveChecks():
                return with_removed(suite, edit.ids)
            case payload.ChangeChecks():
                return with_changed(suite, edit.changes)
            case payload.AcceptDoubt():
                return suite.with_accepted(self.subject.doubts[edit.doubt], edit.reason)
            case payload.SuggestChecks() if self.subject.suggest:
                suggested = self.subject.suggest()
                suite = replace(suite, columns={**suite.columns, **suggested.columns})
                return with_added(suite, list(suggested.checks))
            case payload.Restore():
                return self.subject.read_suite(edit.file)
        raise InputError("This result cannot take that edit.")

    def _at_suite(self, session: Session, suites: Log[Suite]) -> Session:
        return replace(session, suites=suites, measured=self._tuner.state(suites.value))

    def _at_selection(self, session: Session, selections: Log[Selection], cards: Cards) -> Session:
        cards, inspected = self._inspected(selections.value, session.findings.metric.name, cards)
        return replace(session, selections=selections, cards=cards, inspected=inspected)

    def _inspected(
        self, selection: Selection, metric: str, cards: Cards
    ) -> tuple[Cards, payload.Inspected]:
        part, details, pictures = selection.part or self.subject.root, None, None
        if self.subject.describer is not None:
            answers = self.answers(metric)
            cards = answers.cards(part.conditions, cards)
            details = answers.details(part.conditions, cards)
            if (key := (selection.tree.uid, metric)) not in self._pictures:
                self._pictures[key] = answers.pictures(selection.tree.region)
            pictures = self._pictures[key]
        region = self.subject.packed(selection.tree, metric)
        return cards, payload.Inspected(region, key_of(part.conditions), details, pictures)

    def _found(self, region: object) -> Selection:
        """Return a region in its own tree, or in one that holds it, or else measured anew."""
        if region is None:
            return Selection(self.subject.trees[-1], None)
        if isinstance(region, RegionResult):
            trees = self._trees.values()
            own = (tree for tree in trees if tree.region == region)
            holding = (tree for tree in trees if region in list(tree.parts()))
            if tree := next(own, None) or next(holding, None):
                return Selection(tree, region)
        tree = self._explored(as_conditions(region, "selected"))
        return Selection(tree, tree.region)

    def _explored(self, conditions: Conditions) -> RegionTree:
        tree = self.subject.explored(conditions)
        self._trees[tree.uid] = tree
        return tree

    def _read(self, typed: list[payload.TypedCondition]) -> Conditions:
        describer = self.answers(self.subject.metric).describer
        return describer.bound(from_typed(typed, describer.sample.scored.table))


def offline_state(subject: Subject) -> dict[str, Any]:
    """Return the synced traits as they start, for a page without a kernel or rows."""
    session = Editor(subject).started(subject.suite)
    traits = {
        "_overview": subject.overview,
        "_findings": session.findings,
        "_state": session.packed,
    }
    return {name: plain(value) for name, value in traits.items()}
