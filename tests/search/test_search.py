"""The histogram search against brute force."""

import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeldiff_nb.data.dependence import Dependence
from modeldiff_nb.data.losses import LossSpec
from modeldiff_nb.data.predictions import Output, score
from modeldiff_nb.data.table import Table
from modeldiff_nb.search.beam import beam_search, measure_harm
from modeldiff_nb.search.binning import MISSING, digitize
from modeldiff_nb.search.discovery import prepare
from modeldiff_nb.search.histograms import Extensions, Signal
from modeldiff_nb.search.scoring import balanced
from modeldiff_nb.search.terms import Term
from tests.cases import quick


def discovery(seed, n=300, weighted=False, depth=2):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "a": rng.integers(0, 5, n),
            "b": np.where(rng.random(n) < 0.2, np.nan, rng.integers(0, 4, n)),
            "c": rng.choice(list("xyz"), n),
        }
    )
    effects = rng.normal(size=3) * 3
    error = 9 + rng.normal(size=n) + effects @ [(X.a > 2) & (X.c == "x"), X.b.isna(), X.b == 1]
    outputs = [Output("before", np.full(n, 9.0)), Output("after", np.abs(error))]
    weights = rng.uniform(0.5, 2, n) if weighted else None
    scored = score(
        Table(X), np.zeros(n), outputs, LossSpec("regression", "mae"), weights, Dependence()
    )
    with ThreadPoolExecutor(1) as pool:
        return prepare(scored, np.arange(n), quick(max_depth=depth), pool)


def every_term(space):
    for index, feature in enumerate(space.features):
        yield from (
            Term(index, op, (b,)) for op in ("in", "not_in") for b in [*feature.points, MISSING]
        )
        if feature.ordered:
            yield from (
                Term(index, op, (b,)) for op in ("<=", ">") for b in range(feature.size - 1)
            )


@given(st.integers(0, 10_000), st.booleans())
def test_every_extensions_sums_equal_those_over_its_own_rows(seed, weighted):
    found = discovery(seed, weighted=weighted)
    space, evidence = found.space, found.evidence
    scope = np.random.default_rng(seed).random(space.n) < 0.9
    weights = np.ones(space.n) if evidence.weights is None else evidence.weights
    signal = Signal(space, evidence.delta, scope, evidence.weights)
    for parent in [(), (Term(0, ">", (0,)),), (Term(0, ">", (2,)),)]:
        extensions = Extensions(found.layout, signal, parent)
        masks = np.array(
            [space.mask(extensions.extended(i)) & scope for i in range(len(extensions.sums))]
        )
        assert extensions.sums == pytest.approx(masks @ (weights * evidence.delta))
        assert list(extensions.rows) == list(masks.sum(axis=1))


def test_paired_codes_give_the_same_histograms():
    found = discovery(0, n=80_000)
    space, delta = found.space, found.evidence.delta
    histogram = Signal(space, delta, np.ones(space.n, bool)).histogram(())[0]
    for sums, feature in zip(histogram, space.features, strict=True):
        assert sums.real == pytest.approx(np.bincount(feature.codes, delta, 256))
        assert list(sums.imag) == list(np.bincount(feature.codes, minlength=256))


@given(st.integers(0, 10_000), st.sampled_from([1, -1]))
def test_a_wide_beam_finds_the_best_rule_that_brute_force_does(seed, sign):
    found = discovery(seed)
    space, delta = found.space, found.evidence.delta
    harm = measure_harm(found.layout, found.evidence, delta, np.ones(space.n, bool), balanced)[sign]

    def scored(rule):
        inside = delta[space.mask(rule)]
        if not space.fewest <= len(inside) <= 0.9 * space.n:
            return 0
        effect = max(sign * inside.mean() - max(sign * delta.mean(), 0), 0)
        return math.sqrt(max(effect**2 * len(inside) - space.cost(rule) * delta.var(), 0) / space.n)

    terms = list(every_term(space))
    best = max(map(scored, [*((term,) for term in terms), *itertools.combinations(terms, 2)]))
    seeds = beam_search(found.layout, harm, balanced, 500)
    assert scored(seeds[0].rule) == pytest.approx(best, rel=1e-3, abs=1e-3)


@given(
    st.lists(st.floats(allow_nan=False), max_size=60), st.lists(st.floats(-1e9, 1e9), max_size=40)
)
def test_digitize_equals_a_binary_search(values, edges):
    values, edges = np.array(values + edges), np.unique(edges)
    assert list(digitize(values, edges)) == list(np.searchsorted(edges, values))
