"""Everything that is decided on the discovery rows. After this the rules are frozen."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.predictions.scored import Scored
from ..data.tables.derived import derivation
from ..errors import InputError
from ..metrics.base import Metric, Score
from ..metrics.columns import PairedColumns
from ..metrics.families.losses import LOG_LOSS
from ..metrics.families.queries import NDCG, QueryScore
from ..metrics.rows import BINARY, MULTICLASS
from ..rules.conditions import Conditions
from ..stats.arrays import Floats, Ints, Mask, count, stream
from ..stats.auc import dense_ranks
from .config import ModelDiffConfig
from .covering import find_causes, find_regressions
from .derived_features import derived_columns
from .evidence import Evidence, gather
from .leaks import leaks
from .noise import noise_ratio
from .prediction_size import with_prediction_causes
from .relatives import alternatives, hot_spots
from .selectors.binning import Feature, bin_column
from .selectors.refinements import FEWEST_REGION_ROWS, Limits
from .selectors.space import RuleSpace, jaccard
from .subgroups import SearchTask, Subgroup, union

_GRID_SAMPLE = 20_000  # Rows that place the bins. Every row is then counted in them.


@dataclass(frozen=True, eq=False)
class Proposal:
    """A frozen rule that awaits validation. Sign 1 is a regression, and -1 an improvement.

    Cross-validation names the `held_out` rows to judge it on, and the `least_p` it may claim.
    """

    sign: int
    conditions: Conditions
    hot_spots: tuple[Conditions, ...] = ()
    alternatives: tuple[Conditions, ...] = ()
    held_out: Mask | None = None
    least_p: float = 0.0


@dataclass(frozen=True)
class Extent:
    """What a search of `rows` discovery rows covered. It outlives their bins, which are large.

    `smallest_region` is the fewest of them that a region may hold, and `penalty` the squared
    z-score that one condition costs. The noisiest rows' deltas spread `noise_ratio` times as
    widely as all rows' do.
    """

    feature_names: tuple[str, ...]
    skipped: dict[str, str]
    rows: int
    smallest_region: int
    penalty: float
    noise_ratio: float


@dataclass(frozen=True)
class Discovery:
    """The discovery rows, ready to be searched whole or in subsamples.

    `binned` holds each column's bins, or the reason why it has none. `skipped` adds the reasons
    that depend on the models.
    """

    scored: Scored
    task: SearchTask
    binned: dict[str, Feature | str]
    skipped: dict[str, str]

    @cached_property
    def by_prediction(self) -> SearchTask | None:
        """The search whose only feature is the prediction. It comes last, and so does its array."""
        return _by_prediction(self.scored, self.task)

    @property
    def rows(self) -> Ints:
        """Where the discovery rows are in the table."""
        return self.task.rows

    @property
    def extent(self) -> Extent:
        """What a report says of this search."""
        task, further = self.task, self.by_prediction.space.features if self.by_prediction else ()
        return Extent(
            feature_names=tuple(each.column.name for each in (*task.space.features, *further)),
            skipped=self.skipped,
            rows=len(self.rows),
            smallest_region=task.limits.fewest_rows,
            penalty=task.space.penalty,
            noise_ratio=noise_ratio(task, _grid_sample(len(self.rows), task.config.random_state)),
        )

    def of_other_models(self, scored: Scored) -> Discovery:
        """Return the same binned rows with another pair of models' evidence."""
        return _discovery(scored, self.rows, self.binned, self.task.config)

    def search(self, on_search: Callable[[], object]) -> list[Proposal]:
        """Return what all the discovery rows propose."""
        return self.proposals(self.causes(np.ones(len(self.rows), bool), on_search))

    def causes(self, scope: Mask, on_search: Callable[[], object]) -> dict[int, list[Subgroup]]:
        """Return the causes among some rows: regressions under 1, improvements under -1."""
        causes = find_causes(self.task, scope, on_search)
        if self.by_prediction is not None and count(scope) > self.task.limits.fewest_rows:
            predictions = self.scored.baseline, self.scored.candidate
            causes[1] = with_prediction_causes(self.by_prediction, predictions, causes[1], scope)
        return causes

    def regressions(self) -> list[Subgroup]:
        """Return the causes of harm that the columns describe."""
        return find_regressions(self.task, np.ones(len(self.rows), bool))

    def proposals(self, causes: Mapping[int, Sequence[Subgroup]]) -> list[Proposal]:
        """Return each direction's causes, less near-copies, then "all rows" for each direction."""
        task, everything = self.task, np.ones(len(self.rows), bool)
        proposals = []
        for sign in (1, -1):
            kept: list[Subgroup] = []
            for cause in causes[sign]:
                overlaps = (jaccard(cause.mask, earlier.mask) for earlier in kept)
                is_new = max(overlaps, default=0) <= task.config.jaccard_threshold
                if is_new and task.fits(cause.mask):
                    kept.append(cause)
            for cause in kept[: task.config.max_regions]:
                others = union((other for other in kept if other is not cause), everything)
                spots = hot_spots(task, sign, cause.conditions, cause.mask & ~others)
                derived = cause.conditions[0].derived
                alike = () if derived and derived.from_predictions else alternatives(task, cause)
                proposals.append(Proposal(sign, cause.conditions, spots, alike))
        rest = ~union([*causes[1], *causes[-1]], everything)
        return proposals + [Proposal(sign, (), hot_spots(task, sign, (), rest)) for sign in (1, -1)]


def prepare(
    scored: Scored, rows: Ints, config: ModelDiffConfig, pool: Executor, with_units: bool = False
) -> Discovery:
    """Bin the discovery `rows`. Nothing from here on reads any other row.

    The groups and times themselves are features too, if it is `with_units`.
    """
    if scored.weights is not None:
        rows = rows[scored.weights[rows] > 0]
        if not len(rows):
            raise InputError(
                "sample_weight is zero in every discovery row. Use another split.", "sample_weight"
            )
    table, sample = scored.table, _grid_sample(len(rows), config.random_state)
    columns = [table[name] for name in table.names]
    columns += derived_columns(scored, rows.take(sample), with_units)
    binning = pool.map(lambda column: bin_column(column, rows, sample, config), columns)
    binned = {
        column.name: feature
        for column, feature in zip(columns, binning, strict=True)
        if isinstance(feature, Feature) or derivation(column) is None
    }
    return _discovery(scored, rows, binned, config)


def _discovery(
    scored: Scored, rows: Ints, binned: dict[str, Feature | str], config: ModelDiffConfig
) -> Discovery:
    n, seed = len(rows), config.random_state
    evidence, surrogate = _read_evidence(scored, rows, _grid_sample(n, seed), seed)
    usable = binned | leaks(
        scored, (f.column for f in binned.values() if isinstance(f, Feature)), rows
    )
    features = [feature for feature in usable.values() if isinstance(feature, Feature)]
    skipped = {name: reason for name, reason in usable.items() if isinstance(reason, str)}
    by_share = max(FEWEST_REGION_ROWS, math.ceil(config.min_region_fraction * n))
    fewest = config.min_region_size or by_share
    limits = Limits(fewest, config.max_region_fraction * n, config.max_depth)
    space = RuleSpace(features, n)
    task = SearchTask(scored.table, rows, space, evidence, limits, config, surrogate)
    return Discovery(scored, task, binned, skipped)


def _by_prediction(scored: Scored, task: SearchTask) -> SearchTask | None:
    """A decision changes only near its threshold, so a smooth loss must lead this search."""
    name = scored.table.sources.get("prediction")
    if name is None or (scored.metric.uses_threshold and task.surrogate is None):
        return None
    sample = _grid_sample(len(task.rows), task.config.random_state)
    feature = bin_column(scored.table[name], task.rows, sample, task.config)
    if isinstance(feature, str):
        return None
    feature = replace(feature, levels={})  # One exact prediction would mean nothing next month.
    space = RuleSpace([feature], len(task.rows), rivals=len(task.space.features))
    limits = replace(task.limits, depth=min(task.limits.depth, 2))
    return replace(task.by_surrogate or task, space=space, limits=limits)


def _grid_sample(n: int, seed: int) -> Ints:
    if n <= _GRID_SAMPLE:
        return np.arange(n)
    return np.sort(stream(seed, "grid").integers(0, n, _GRID_SAMPLE))


def _read_evidence(
    scored: Scored, rows: Ints, sample: Ints, seed: int
) -> tuple[Evidence, Evidence | None]:
    """Return all that the search knows of the models: a few numbers for each of these rows.

    The second is the same for a smoother loss, where the metric is a coarse score.
    """
    weights = units = None
    if scored.weights is not None:
        weights = scored.weights[rows] / scored.weights[rows].mean()
    if not scored.dependence.independent:
        units = scored.dependence.units(scored.delta, seed, rows).clusters
    shift = _shift(scored, rows)

    def evidence(columns: PairedColumns) -> Evidence:
        return gather(columns.baseline, columns.candidate, shift, weights, units, sample)

    own = evidence(scored.columns_of(rows))
    smooth = smooth_loss(scored)
    return own, evidence(smooth.paired_columns(scored.pair.take(rows))) if smooth else None


def smooth_loss(scored: Scored) -> Metric | None:
    """Return a loss that feels more of a change than the metric does, if there is one."""
    if isinstance(scored.metric, QueryScore):
        return None if scored.metric.reward == "gain" else NDCG
    return LOG_LOSS if isinstance(scored.metric, Score) and scored.pair.has_probabilities else None


def _shift(scored: Scored, rows: Ints) -> Floats:
    """Return how each prediction moved: in log-odds for two classes, and how far for more."""
    before, after = scored.baseline.take(rows, axis=0), scored.candidate.take(rows, axis=0)
    if scored.pair.has_raw_scores:  # Their scales may differ, and their percentiles cannot.
        before, after = ((dense_ranks(p) + 1) / (len(np.unique(p)) + 1) for p in (before, after))
    if scored.spec.task == BINARY:
        before, after = (np.clip(p, 1e-9, 1 - 1e-9) for p in (before, after))
        return np.asarray(np.log(after * (1 - before) / (before * (1 - after))))
    return np.abs(after - before).sum(axis=1) if scored.spec.task == MULTICLASS else after - before
