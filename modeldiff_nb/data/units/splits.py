"""Discovery rows, where regions are found, and validation rows, where they are judged."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np

from ...doubts import Doubt
from ...errors import InputError, InputTypeError
from ...messages import option, suggestion
from ...stats.arrays import (
    DEFAULT_SEED,
    Ints,
    Mask,
    check_aligned,
    real_number,
    refuse_rows,
    stream,
    whole_number,
)
from .dependence import Dependence, Timeline, read_dependence

SplitStrategy = Literal["random", "group", "time", "explicit"]

FEW_ROWS = 30  # The usual least sample for a normal approximation.
FAR_FROM_ASKED = 0.1  # A share this far from the one asked for is worth a note.
_ENOUGH_GROUPS = 20  # With fewer, half of them could not confirm a finding.
_PLACED_EXACTLY = 64  # The largest groups decide the balance; the rest only fill up.


@dataclass(frozen=True, eq=False)
class SplitResult:
    """The rows on each side of a split, as `make_split` returns them.

    Attributes
    ----------
    discovery_indices, validation_indices : ndarray of int
        The positions of the rows on which regions are found, and of those on which they are tested.
    strategy : {"random", "group", "time", "explicit"}
        How the rows were split.
    requested_discovery_fraction : float or None
        The share of rows asked for. An explicit split has none.
    doubts : tuple of Doubt
        Why results on this split may mislead, such as too few rows on one side.
    notes : tuple of str
        Harmless remarks.
    metadata : dict
        The seed, the counts of groups or the time at which the rows were cut.

    Examples
    --------
    >>> split = md.make_split(100, discovery_fraction=0.6)
    >>> len(split.discovery_indices), len(split.validation_indices), split.metadata
    (60, 40, {'random_state': 2026})
    """

    discovery_indices: Ints
    validation_indices: Ints
    strategy: SplitStrategy
    requested_discovery_fraction: float | None
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def warnings(self) -> tuple[str, ...]:
        """The message of each doubt, and then the notes."""
        return (*map(str, self.doubts), *self.notes)

    def to_dict(self) -> dict[str, Any]:
        """Return the strategy, the counts and the audit data, without the row positions.

        Returns
        -------
        dict
        """
        discovery, validation = len(self.discovery_indices), len(self.validation_indices)
        return {
            "strategy": self.strategy,
            "requested_discovery_fraction": self.requested_discovery_fraction,
            "actual_discovery_fraction": discovery / (discovery + validation),
            "discovery_count": discovery,
            "validation_count": validation,
            **self.metadata,
        }


def make_split(
    n_samples: int,
    *,
    strategy: SplitStrategy | None = None,
    discovery_fraction: float = 0.5,
    random_state: int = DEFAULT_SEED,
    groups: Any = None,
    time_values: Any = None,
    discovery_indices: Any = None,
    validation_indices: Any = None,
) -> SplitResult:
    """Split rows into discovery and validation rows, as `compare` does.

    Parameters
    ----------
    n_samples : int
        The number of rows, at least two.
    strategy : {"random", "group", "time", "explicit"}, optional
        "group" keeps each group on one side. "time" gives discovery the earlier rows, and keeps
        equal times together. "explicit" takes the two sides as given. By default it follows from
        which of the last four arguments are given.
    discovery_fraction : float, default 0.5
        The share of the rows for discovery. Groups and equal times may allow only a nearby share.
    random_state : int, default 2026
        The seed of a random or group split.
    groups : array-like, optional
        Each row's group, for "group".
    time_values : array-like, optional
        Each row's time, for "time".
    discovery_indices, validation_indices : array-like of int or bool, optional
        For "explicit", positions or masks that together hold every row once.

    Returns
    -------
    SplitResult

    Examples
    --------
    >>> split = md.make_split(4, strategy="time", time_values=[2024, 2021, 2023, 2022])
    >>> split.discovery_indices.tolist(), split.validation_indices.tolist()
    ([1, 3], [0, 2])
    """
    n = whole_number("n_samples", n_samples, 2)
    check_aligned(n_samples=range(n), groups=groups, time_values=time_values)
    fraction = real_number("discovery_fraction", discovery_fraction)
    seed = whole_number("random_state", random_state)
    explicit = discovery_indices, validation_indices
    return split_rows(n, strategy, fraction, seed, read_dependence(groups, time_values), explicit)


def split_rows(
    n: int,
    strategy: SplitStrategy | None,
    fraction: float,
    seed: int,
    dependence: Dependence,
    explicit: tuple[Any, Any] = (None, None),
) -> SplitResult:
    """Split rows whose arguments are already read."""
    if strategy is None or (strategy == "random" and dependence.found):
        strategy = _usual_strategy(dependence, explicit)
    _check_arguments(strategy, dependence, explicit)
    audit: dict[str, Any] = {}
    if strategy == "explicit":
        discovers = explicit_sides(n, *explicit)
    elif strategy == "time" and dependence.timeline is not None:
        discovers, audit = _earlier_rows(dependence.timeline, fraction)
    elif dependence.groups is not None:
        discovers = choose_groups(dependence.groups, fraction, stream(seed, "split"))
        audit = {"random_state": seed}
    else:
        discovers, audit = choose_rows(n, fraction, stream(seed, "split")), {"random_state": seed}

    sides = {"discovery": np.flatnonzero(discovers), "validation": np.flatnonzero(~discovers)}
    doubts = [
        Doubt(
            "too_few_units",
            f"Only {len(rows)} {side} {dependence.noun}; with fewer than {FEW_ROWS}, harm in a "
            f"region would go unseen. Compare on more {dependence.noun}.",
            subject=f"{side} rows",
        )
        for side, rows in sides.items()
        if len(rows) < FEW_ROWS
    ]
    notes = []
    share = len(sides["discovery"]) / n
    if strategy != "explicit" and abs(share - fraction) > FAR_FROM_ASKED:
        notes.append(
            f"The {strategy} split gives discovery {share:.0%} of the rows, not the "
            f"{fraction:.0%} asked for; no nearer share is possible."
        )
    if dependence.groups is not None:
        counts = {side: len(np.unique(dependence.groups[rows])) for side, rows in sides.items()}
        audit["group_count"] = total = int(dependence.groups.max()) + 1
        audit |= {f"{side}_group_count": count for side, count in counts.items()}
        shared = sum(counts.values()) - total
        # A cut between two rows may part one run of neighbours, which matters little.
        if shared > bool(dependence.found) and not _keeps_times_apart(
            dependence.timeline, discovers
        ):
            message = (
                f"{shared:,} groups have rows on both sides of the split, so validation is not "
                f"independent of discovery. Leave out {option('discovery_indices')} and "
                f"{option('validation_indices')}, or keep each group on one side."
            )
            doubts.append(Doubt("dependence", message, subject="groups on both sides"))
    asked = None if strategy == "explicit" else fraction
    discovery, validation = sides.values()
    return SplitResult(discovery, validation, strategy, asked, tuple(doubts), tuple(notes), audit)


def _keeps_times_apart(timeline: Timeline | None, discovers: Mask) -> bool:
    if timeline is None:
        return False
    return not np.isin(timeline.ranks[discovers], timeline.ranks[~discovers]).any()


def _usual_strategy(dependence: Dependence, explicit: tuple[Any, Any]) -> SplitStrategy:
    if any(side is not None for side in explicit):
        return "explicit"
    if dependence.groups is None:
        return "random" if dependence.timeline is None else "time"
    has_few_groups = dependence.groups.max() + 1 < _ENOUGH_GROUPS
    return "time" if dependence.timeline is not None and has_few_groups else "group"


def _check_arguments(strategy: str, dependence: Dependence, explicit: tuple[Any, Any]) -> None:
    if strategy not in (known := get_args(SplitStrategy)):
        hint = suggestion(str(strategy), known)
        raise InputError(
            f"validation_strategy {strategy!r} is unknown. {hint}", "validation_strategy"
        )
    given = {
        "groups": ("group", dependence.groups),
        "time_values": ("time", dependence.timeline),
        "discovery_indices": ("explicit", explicit[0]),
        "validation_indices": ("explicit", explicit[1]),
    }
    for name, (owner, value) in given.items():
        if value is None and strategy == owner:
            raise InputError(
                f"validation_strategy {strategy!r} needs {option(name)}. Pass it.",
                "validation_strategy",
            )
        if (
            value is not None
            and strategy != owner
            and (strategy == "random" or owner == "explicit")
        ):
            raise InputError(
                f"{name} is given, but a {strategy} split would ignore it. "
                f"Leave out {option('validation_strategy')}.",
                name,
            )


def choose_rows(n: int, fraction: float, rng: np.random.Generator) -> Mask:
    """Return a random `fraction` of the rows, leaving at least one on each side."""
    count, keys = int(np.clip(round(n * fraction), 1, n - 1)), rng.random(n)
    chosen: Mask = keys < np.partition(keys, count)[count]
    return chosen


def choose_groups(codes: Ints, fraction: float, rng: np.random.Generator) -> Mask:
    """Return random whole groups that hold as near to `fraction` of the rows as they can."""
    sizes = np.bincount(codes)
    shuffled = rng.permutation(np.flatnonzero(sizes))
    if len(shuffled) < 2:
        raise InputError(
            "groups holds one group, and a split needs two. Pass finer groups.", "groups"
        )
    is_large = np.zeros(len(shuffled), bool)
    is_large[np.argsort(-sizes[shuffled], kind="stable")[:_PLACED_EXACTLY]] = True
    large, small = shuffled[is_large], shuffled[~is_large]

    reachable = [1]  # Bit s of entry i is set if some of the first i large groups hold s rows.
    for size in sizes[large].tolist():
        reachable.append(reachable[-1] | reachable[-1] << size)
    sums = np.flatnonzero(np.frombuffer(f"{reachable[-1]:b}"[::-1].encode(), "S1") == b"1")
    filled = np.concatenate([[0], np.cumsum(sizes[small])])
    if not len(small):
        sums = sums[1:-1]
    target = fraction * len(codes)
    unfillable = np.abs(target - sums - np.clip(target - sums, 0, filled[-1]))
    rows = int(sums[np.lexsort((np.abs(sums - fraction * sizes[large].sum()), unfillable))[0]])

    chosen = np.zeros(len(sizes), bool)
    miss = np.where((rows + filled) % len(codes) == 0, np.inf, np.abs(rows + filled - target))
    chosen[small[: miss.argmin()]] = True
    for group, without in zip(large[::-1], reachable[-2::-1], strict=True):
        if not without >> rows & 1:
            chosen[group], rows = True, rows - int(sizes[group])
    return chosen[codes]


def _earlier_rows(timeline: Timeline, fraction: float) -> tuple[Mask, dict[str, Any]]:
    through = np.cumsum(np.bincount(timeline.ranks))
    if len(through) < 2:
        raise InputError(
            "time_values holds one time, and a split needs two. Pass finer times.", "time_values"
        )
    last = int(np.abs(through[:-1] - fraction * through[-1]).argmin())
    return timeline.ranks <= last, {
        "time_order": "ascending",
        "distinct_time_count": len(through),
        "last_discovery_time": timeline.label(last),
        "time_boundary": timeline.label(last + 1),
    }


def explicit_sides(n: int, discovery_indices: Any, validation_indices: Any) -> Mask:
    discovery = _times_listed("discovery_indices", discovery_indices, n)
    validation = _times_listed("validation_indices", validation_indices, n)
    both, fix = "The explicit split", "List every row exactly once."
    refuse_rows(both, (discovery > 0) & (validation > 0), "an overlap of its two sides", fix)
    refuse_rows(both, discovery + validation > 1, "a duplicate position", fix)
    refuse_rows(both, discovery + validation == 0, "neither side", fix)
    return discovery > 0


def _times_listed(name: str, indices: Any, n: int) -> Ints:
    array = np.asarray(indices)
    if array.ndim != 1 or not array.size or (array.dtype == bool and not array.any()):
        raise InputError(f"{name} must select at least one row, as a flat list or mask.", name)
    if array.dtype == bool:
        check_aligned(X=range(n), **{name: array})
        return array.astype(np.int64)
    if array.dtype.kind not in "iu":
        raise InputTypeError(
            f"{name} holds {array.dtype} values. Pass integer positions or booleans.", name
        )
    if array.min() < 0 or array.max() >= n:
        raise InputError(
            f"{name} runs from {array.min()} to {array.max()}, but positions run from 0 to "
            f"{n - 1}. Pass positions, not index labels.",
            name,
        )
    return np.bincount(array.astype(np.int64), minlength=n)
