"""Suites and their results as documents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..checks.evaluation import CheckOutcome
from ..checks.policy import NOISE_BUDGET, any_of, noise_chance, suggested_tolerance
from ..metrics.catalog import find_metric, loss_label
from ..metrics.rows import BINARY
from .document import Axis, Cell, Document, Row, Section, Tone, doubt_sections, estimate_cell
from .headline import doubt_sentence
from .methods import interval_methods
from .numbers import NOTHING, capitalised, counted, level, percent

if TYPE_CHECKING:
    from ..reports.check_result import CheckEvaluationResult
    from ..reports.suite import CheckSuite

CAUTIONS = (
    "A status compares an observed mean with a limit, and proves nothing statistically.",
    "A suite guards only the slices in it.",
    "Results on the rows that found the slices, or after much tuning, flatter the model.",
)
_TONES: dict[str, Tone] = {"pass": "better", "fail": "worse"}


def suite_context(suite: CheckSuite) -> str:
    parts = [suite.task.replace("_", " "), f"tolerances in mean {loss_label(suite.metric)} per row"]
    if suite.labels and suite.task == BINARY:
        parts.append(f"positive label {suite.labels[1]!r}")
    if suite.thresholds:
        parts.append("thresholds {:g} and {:g}".format(*suite.thresholds))
    if suite.weighted:
        parts.append("weighted")
    if suite.resampling_unit in ("groups", "time"):
        parts.append(f"resampled by {suite.resampling_unit}")
    return " · ".join(parts)


def _name_cell(name: str, description: str) -> Cell:
    return Cell(name, "" if name == description else description)


def _tolerance_cell(tolerance: float, suggested: float | None) -> Cell:
    return Cell(f"{tolerance:g}", f"suggested {suggested:g}" if suggested else "")


def _noise_lines(chance: float | None, rows: str) -> list[str]:
    if chance is None:
        return []
    line = f"On {rows}, an equally good candidate trips the suite {percent(chance)} of the time."
    advice = f" The suggested tolerances bring that down to {NOISE_BUDGET:.0%}."
    return [line + advice * (chance > 1.2 * NOISE_BUDGET)]


def suite_methods(suite: CheckSuite) -> list[str]:
    policy = suite.decision_policy
    decided = "Each check compares its slice's observed mean loss increase with its tolerance."
    if policy.method == "confidence":
        scope = (
            "for all checks at once (Bonferroni)" if policy.correction == "bonferroni" else "each"
        )
        decided = (
            "A check fails if its whole interval is above its tolerance, and passes if it is "
            f"wholly within: {level(policy.confidence_level)} confidence {scope}, "
            f"{policy.n_bootstrap:,} resamples, seed {policy.random_state}."
        )
    noise = (
        "The chance of failing by noise is a normal approximation from each slice's standard "
        "error, with the checks taken as independent."
    )
    if find_metric(suite.metric).is_root:
        return [decided, noise, "An rmse check compares mean squared errors, not their roots."]
    return [decided, noise]


def suite_document(suite: CheckSuite) -> Document:
    policy, count = suite.decision_policy, len(suite.checks)
    rows, chances = [], []
    for check in suite.checks:
        noise = check.provenance.get("noise")
        chances.append(noise_chance(check.max_loss_increase, noise, policy, count))
        cells = [
            _name_cell(check.name, check.description),
            Cell(check.id),
            Cell(percent(check.provenance.get("share"))),
            _tolerance_cell(check.max_loss_increase, suggested_tolerance(noise, policy, count)),
            Cell(f"{check.min_samples:,}"),
            Cell(percent(chances[-1])),
        ]
        rows.append(Row(cells))
    headers = ["Check", "ID", "Share", "Tolerance", "Min. rows", "Fails by noise"]
    lines = _noise_lines(any_of(chances), "as many rows as validated these slices")
    return Document(
        "Suite",
        "neutral",
        f"A suite of {counted(count, 'check')}."
        if count
        else "An empty suite, which never passes.",
        suite_context(suite),
        [
            Section("Checks", headers, rows, lines),
            Section("Cautions", lines=CAUTIONS),
            Section("Methods and seeds", lines=suite_methods(suite), folded=True),
        ],
    )


def result_headline(result: CheckEvaluationResult) -> str:
    status, outcomes = result.overall_status, result.outcomes
    doubts = doubt_sentence(result.doubts)
    if status == "no_checks":
        return "No checks: an empty suite never passes."
    if status == "pass":
        return f"Pass: {len(outcomes)} of {counted(len(outcomes), 'check')} passed.{doubts}"
    first, *others = (outcome.name for outcome in outcomes if outcome.status == status)
    did = {"fail": "failed", "inconclusive": "could not be decided"}.get(status, "had too few rows")
    count = f"{len(others) + 1} of {counted(len(outcomes), 'check')}"
    names = first + f" and {len(others)} more" * bool(others)
    return f"{status_words(status)}: {count} {did} ({names}).{doubts}"


def status_words(status: str) -> str:
    return capitalised(status.replace("_", " "))


def result_methods(result: CheckEvaluationResult) -> list[str]:
    effects = [("checks", outcome.effect) for outcome in result.outcomes if outcome.effect]
    weighted = ["Means use sample_weight."] * result.weighted
    return [*suite_methods(result.suite), *interval_methods(effects), *weighted]


def result_document(result: CheckEvaluationResult) -> Document:
    outcomes = result.outcomes
    axis = Axis((o.effect for o in outcomes), (o.max_loss_increase for o in outcomes))
    delta = f"Δ {loss_label(result.metric)} (CI)"
    headers = ["Check", "Status", "Rows", delta, "Tolerance", "Fails by noise"]
    rows = [_outcome_row(outcome, axis) for outcome in outcomes]
    badge, tone = status_words(result.overall_status), _TONES.get(result.overall_status, "caution")
    if result.overall_status == "pass" and result.doubts:
        badge, tone = "Pass, in doubt", "caution"
    return Document(
        badge,
        tone,
        result_headline(result),
        f"{counted(result.sample_count, 'row')} · {suite_context(result.suite)}",
        [
            *doubt_sections(result.doubts, result.notes),
            Section("Checks", headers, rows, _noise_lines(result.noise_chance, "this many rows")),
            Section("Cautions", lines=CAUTIONS),
            Section("Methods and seeds", lines=result_methods(result), folded=True),
        ],
    )


def _outcome_row(outcome: CheckOutcome, axis: Axis) -> Row:
    tone = _TONES.get(outcome.status, "caution")
    cells = [
        _name_cell(outcome.name, outcome.description),
        Cell(outcome.status.replace("_", " "), tone=tone),
        Cell(f"{outcome.support_count:,}", percent(outcome.support_fraction)),
        estimate_cell(outcome.effect, signed=True) if outcome.effect else Cell(NOTHING),
        _tolerance_cell(outcome.max_loss_increase, outcome.suggested_tolerance),
        Cell(percent(outcome.noise_chance)),
    ]
    notes = [outcome.explanation] * (outcome.status != "pass")
    return Row(cells, notes, axis.bar(outcome.effect, tone, outcome.max_loss_increase))
