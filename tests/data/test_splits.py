import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modeldiff_nb as md
from tests.cases import compare, features


def test_random_split_is_seeded_and_holds_every_row_once():
    first, again, other = (md.make_split(101, random_state=seed) for seed in (1, 1, 2))
    assert sorted([*first.discovery_indices, *first.validation_indices]) == list(range(101))
    assert list(first.discovery_indices) == list(again.discovery_indices)
    assert list(first.discovery_indices) != list(other.discovery_indices)
    assert first.to_dict()["random_state"] == 1


def test_random_split_is_unrelated_to_the_users_own_generator():
    own = np.random.default_rng(2026).random(20_000)
    assert own[md.make_split(20_000).discovery_indices].mean() == pytest.approx(0.5, abs=0.01)


@given(st.lists(st.integers(1, 60), min_size=2, max_size=8), st.floats(0.1, 0.9))
def test_group_split_is_as_near_the_fraction_as_whole_groups_allow(sizes, fraction):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    split = md.make_split(len(groups), strategy="group", groups=groups, discovery_fraction=fraction)
    assert not set(groups[split.discovery_indices]) & set(groups[split.validation_indices])
    subsets = (s for k in range(1, len(sizes)) for s in itertools.combinations(sizes, k))
    nearest = min(abs(sum(subset) - fraction * len(groups)) for subset in subsets)
    assert abs(len(split.discovery_indices) - fraction * len(groups)) == pytest.approx(nearest)


def test_time_split_keeps_equal_times_together_and_records_the_boundary():
    days = pd.to_datetime(["2024-03-03", "2024-03-01", "2024-03-02", "2024-03-02", "2024-03-04"])
    split = md.make_split(5, strategy="time", time_values=days)
    assert list(split.discovery_indices) == [1, 2, 3]
    assert split.to_dict()["time_boundary"] == "2024-03-03"


def test_explicit_split_takes_positions_or_masks():
    mask = np.array([True, False, True, False])
    for sides in [(mask, ~mask), ([0, 2], [3, 1])]:
        named = dict(zip(("discovery_indices", "validation_indices"), sides, strict=True))
        assert list(md.make_split(4, strategy="explicit", **named).validation_indices) == [1, 3]


def explicit(discovery, validation):
    return {
        "strategy": "explicit",
        "discovery_indices": discovery,
        "validation_indices": validation,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (explicit([0, 1, 2], [2, 3]), "overlap .* first at position 2"),
        (explicit([0], [2, 3]), "neither side .* position 1"),
        (explicit([0, 1], [2, 9]), "positions run from 0 to 3"),
        ({"strategy": "random", "groups": [1, 1, 2, 2]}, "random split would ignore it"),
        ({"strategy": "random", "time_values": [1, 2, 3, 4]}, "would ignore it"),
        ({"strategy": "group"}, "needs groups"),
        ({"strategy": "group", "groups": [1, 1, 1, 1]}, "one group"),
        ({"strategy": "group", "groups": [1, None, 2, 2]}, "groups has a missing value"),
        ({"strategy": "tme"}, "Did you mean 'time'"),
    ],
)
def test_a_bad_split_names_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        md.make_split(4, **options)


def test_a_lopsided_or_small_split_is_a_warning_in_the_report():
    groups = np.repeat([0, 1], [180, 20])
    report = compare(features(200), 0, validation_strategy="group", groups=groups)
    assert any("Only 20" in warning for warning in report.warnings)
    assert any("not the 50% asked for" in warning for warning in report.warnings)
    assert report.split["group_count"] == 2
