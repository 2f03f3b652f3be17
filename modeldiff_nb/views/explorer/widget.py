"""The explorer widget. The kernel computes, and the front end draws."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import anywidget
import traitlets

from ...checks.suite import Suite
from ...data.storage import convert, plain
from ...inference.result import RegionResult
from ...rules.conditions import as_conditions
from ..html import bundle
from ..numbers import counted
from . import payload
from .answers import Answers
from .packing import key_of, pack_region, parts_of, uid_of, unpack_check
from .tuning import Subject, selection_of


class Explorer(anywidget.AnyWidget):
    """Filter regions, inspect their condition trees, ask "what if", and tune checks.

    `checks` is always the current `CheckSuite`, and `selected` the current region or None. Both
    can be set and observed like any ipywidgets trait; `selected` also takes a list of conditions.
    """

    _esm = bundle()

    checks: Any = traitlets.Instance(Suite)
    selected: Any = traitlets.Any(None)

    _overview = traitlets.Dict().tag(sync=True)
    _gate = traitlets.Dict().tag(sync=True)
    _selection: Any = traitlets.Any(None).tag(sync=True)
    _checks: Any = traitlets.List().tag(sync=True)

    def __init__(self, subject: Subject, checks: Suite | None = None) -> None:
        suite = subject.suite if checks is None else checks
        subject.accept(suite)  # Before a comm opens, so that a refusal leaves nothing behind.
        self._subject = subject
        self._answers = Answers(subject.describer) if subject.describer else None
        self._regions = {uid_of(region): region for region in [subject.root, *subject.regions]}
        self._mirroring = False
        super().__init__(
            _overview=plain(subject.overview), checks=suite, selected=subject.first_finding
        )
        self.on_msg(self._reply)

    def __repr__(self) -> str:
        regions = counted(len(self._subject.regions), "region")
        return f"<Explorer: {regions}, {counted(len(self.checks.checks), 'check')}>"

    @traitlets.validate("checks")
    def _fitting_suite(self, proposal: Any) -> Any:
        if not self._mirroring:
            self._subject.accept(proposal.value)
        return proposal.value

    @traitlets.validate("selected")
    def _as_region(self, proposal: Any) -> RegionResult | None:
        region = proposal.value
        if region is None or self._owner(region) is not None:
            return region  # type: ignore[no-any-return]
        return self._remembered(self._subject.explored(as_conditions(region, "selected")))

    @traitlets.observe("checks")
    def _show_checks(self, change: Any) -> None:
        old, new = change.old, change.new
        same_slices = isinstance(old, Suite) and _slices(old) == _slices(new)
        with self.hold_sync():
            if not (self._mirroring and same_slices):
                self._gate = plain(self._subject.gate(new))
            if self._suite_shown(new) != new:
                self._checks = plain(self._subject.checks(new))

    @traitlets.observe("_checks")
    def _take_checks(self, _: Any) -> None:
        self._mirroring = True
        try:
            self.checks = self._suite_shown(self.checks)
        finally:
            self._mirroring = False

    @traitlets.observe("selected")
    def _show_selection(self, change: Any) -> None:
        if change.new != self._region_shown():
            self._selection = plain(selection_of(self._owner(change.new), change.new))

    @traitlets.observe("_selection")
    def _take_selection(self, _: Any) -> None:
        self.selected = self._region_shown()

    def _suite_shown(self, settings: Suite) -> Suite:
        items = convert(self._checks, list[payload.Check])
        return replace(settings, checks=tuple(map(unpack_check, items)))

    def _region_shown(self) -> RegionResult | None:
        if self._selection is None:
            return None
        region = self._regions[self._selection["region"]["uid"]]
        parts = (p for p in parts_of(region) if key_of(p.conditions) == self._selection["key"])
        return next(parts, self._subject.root)

    def _owner(self, part: object) -> RegionResult | None:
        """Return the region in whose tree `part` can be selected."""
        regions = list(self._regions.values())
        owners = [r for r in regions if r == part] or [
            r for r in regions if part in list(parts_of(r))
        ]
        return next(iter(owners), None)

    def _remembered(self, region: RegionResult) -> RegionResult:
        self._regions[uid_of(region)] = region
        return region

    def _reply(self, _: object, message: dict[str, Any], buffers: object) -> None:
        reply: dict[str, Any] = {"id": message.get("id")}
        try:
            reply["answer"] = plain(self._answer(message.get("request")))
        except Exception as error:  # The view shows it; a traceback here would reach no one.
            expected = isinstance(error, ValueError | TypeError)
            reply["error"] = str(error) if expected else f"The kernel raised {error!r}."
        self.send(reply)

    def _answer(self, request: Any) -> object:
        if self._answers is None:
            raise ValueError("A reopened report holds no rows.")
        if request["kind"] == "details":
            return self._answers.details(convert(request, payload.DetailsRequest))
        if request["kind"] == "rows":
            return self._answers.rows(convert(request, payload.RowsRequest))
        region = self._answers.what_if(convert(request, payload.WhatIfRequest))
        return pack_region(self._remembered(region))


def _slices(suite: Suite) -> list[str]:
    return [check.id for check in suite.checks]
