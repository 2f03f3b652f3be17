"""Harm in more groups or times than a short list holds, and models that changed in only some."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import modeldiff_nb as md
from tests.cases import customers, features, findings, harmed, quick

SHOPS, DAYS = 200, 30
COLUMNS = {"target": "y", "baseline": "old", "candidate": "new", "progress": False}
PANEL = {"groups": "shop", "time_values": "day"}


def sales(broken, seed=0):
    """Return a table whose candidate halves the error, but in the first shops has six times it."""
    rng, (shop, day) = np.random.default_rng(seed), np.divmod(np.arange(SHOPS * DAYS), DAYS)
    y, before, after = rng.normal(size=(3, len(shop)))
    table = pd.DataFrame({"shop": [f"s{i:03}" for i in shop], "day": day, "y": 100 + 10 * y})
    return table.assign(old=table.y + before, new=table.y + after * np.where(shop < broken, 6, 0.5))


def compare(table, **options):
    return md.compare_table(table, **COLUMNS, config=quick(), **options)


@pytest.mark.parametrize("units", [PANEL, {"groups": "shop"}])
@pytest.mark.parametrize("broken", [10, 11, 20])
def test_more_broken_groups_never_pass_and_all_are_in_the_finding(broken, units):
    report = compare(table := sales(broken), **units)
    (finding,) = report.regressions(significant_only=True)
    assert np.array_equal(finding.mask(table), table.index < broken * DAYS)
    assert finding.description.endswith('"s011" and 8 more}') == (broken == 20)


def test_a_column_that_describes_the_groups_is_named_in_their_place():
    table = sales(20).assign(chain=lambda t: np.where(t.shop < "s020", "new", "old"))
    assert findings(compare(table, **PANEL)) == ['chain = "new"']


def test_a_suite_doubts_many_broken_series_unless_their_harm_is_accepted():
    table = sales(20).assign(chain=lambda t: np.where(t.shop < "s020", "new", "old"))
    suite = md.CheckSuite("regression", "mae").with_check(max_loss_increase=0.5)
    (doubt,) = md.check_table(suite, table, **COLUMNS, **PANEL).doubts
    assert "far beyond how the other series differ" in doubt.message
    suite = suite.with_accepted(compare(table, **PANEL).regressions()[0], "The chain is closing")
    assert md.check_table(suite, table, **COLUMNS, **PANEL).overall_status == "pass"


def test_shops_that_opened_late_are_confirmed_as_broken_or_else_in_doubt():
    def is_named(seed):
        rng = np.random.default_rng(seed)
        days, shops = np.divmod(np.arange(100 * 340), 340)
        table = pd.DataFrame({"shop": shops, "day": days, "new_shop": shops >= 300})
        table = table[~table.new_shop | (days >= 90)]
        y, before, after = rng.normal(size=(3, len(table)))
        after *= np.where(table.new_shop, 6, 0.85)
        report = compare(table.assign(y=10 * y, old=10 * y + before, new=10 * y + after), **PANEL)
        return any("new_shop" in text for text in [*findings(report), *map(str, report.doubts)])

    assert all(map(is_named, range(6)))


def test_refitting_a_fifth_of_the_groups_equally_well_accuses_none():
    def is_worse(seed):
        table, rng = sales(0, seed), np.random.default_rng(100 + seed)
        table["new"] = table.old.mask(table.shop < "s040", table.y + rng.normal(size=len(table)))
        return compare(table, groups="shop").is_worse_anywhere

    assert sum(map(is_worse, range(10))) <= 1


@pytest.mark.parametrize(("shops", "broken"), [(12, 4), (20, 6), (32, 9)])
def test_over_a_quarter_of_a_few_groups_are_found(shops, broken):
    X = features(12_000)
    is_broken = (shop := X.index % shops) < broken
    old, new, _, y = harmed(X, 0)
    new = y + (new - y) * np.where(is_broken, 1.8, 0.5)
    report = md.compare(old, new, X, y, groups=shop, config=quick())
    assert report.regressions(significant_only=True)[0].conditions[0].values == (*range(broken),)


@pytest.mark.parametrize(("bad_days", "status"), [(0, "pass"), (30, "inconclusive")])
def test_many_separate_bad_days_are_no_pass(bad_days, status):
    X = features(20_000)
    day = X.index // 100
    is_bad = day.isin(np.random.default_rng(1).permutation(200)[:bad_days])
    old, new, _, y = harmed(X, 0)
    new = y + (new - y) * np.where(is_bad, 2.2, 0.5)
    report = md.compare(old, new, X, y, time_values=day, config=quick())
    assert report.overall_status == status
    assert ("At 30 of 200 times" in report.summary()) == bool(bad_days)


@pytest.mark.parametrize("shape", [(4000, 5, 100, 4), (1500, 13, 200, 1.8)])
def test_groups_too_small_to_stand_out_alone_are_found_together(shape):
    table, is_broken = customers(*shape)
    (finding,) = compare(table, groups="customer").regressions(significant_only=True)
    named = finding.mask(table)
    assert is_broken[named].mean() > 0.9
    assert named[is_broken].mean() > 0.8


def test_groups_without_weight_do_not_hide_small_broken_ones():
    table, is_broken = customers(4000, 5, 100, 4)
    table["weight"] = 1.0 * (is_broken | (table.customer % 3 == 0))
    report = compare(
        table.sample(frac=1, random_state=0), groups="customer", sample_weight="weight"
    )
    assert is_broken[report.regressions(significant_only=True)[0].mask(table)].mean() > 0.9


def test_small_groups_that_are_merely_uneven_are_not_accused():
    def is_worse(seed):
        table, rng = customers(1000, 5, 0, 0, seed)[0], np.random.default_rng(100 + seed)
        for model in ("old", "new"):
            table[model] = table.y + rng.standard_t(3, 1000)[table.customer] + rng.normal(size=5000)
        return compare(table, groups="customer").is_worse_anywhere

    assert sum(map(is_worse, range(10))) <= 1


def test_uneven_classifiers_that_tie_in_most_small_groups_are_not_accused():
    def is_worse(seed):
        rng, customer = np.random.default_rng(seed), np.arange(6000) % 1000
        y, errors = rng.random(6000) < 0.3, rng.beta(1, 6, (2, 1000))[:, customer]
        old, new = y ^ (rng.random(errors.shape) < errors)
        table = pd.DataFrame({"customer": customer, "y": y, "old": old, "new": new})
        return compare(table, groups="customer").is_worse_anywhere

    assert sum(map(is_worse, range(10))) <= 1


def test_log_loss_finds_the_groups_in_which_recall_fell():
    rng, shop = np.random.default_rng(0), np.arange(60_000) % SHOPS
    logit, noise, unrelated = rng.normal(size=(3, len(shop)))
    y = rng.random(len(shop)) < expit(2 * logit)
    new = expit(np.where(shop < 5, unrelated, 2 * logit))
    table = pd.DataFrame({"shop": shop, "y": y, "old": expit(2 * logit + 1.5 * noise), "new": new})
    assert findings(compare(table, groups="shop", metric="recall")) == ["shop in {0, 1, 2, 3, 4}"]


@pytest.mark.parametrize("units", [{}, {"groups": "shop"}, {"time_values": "day"}, PANEL])
def test_a_broken_batch_of_rows_is_no_pass(units):
    shop, day = np.random.default_rng(2).integers(60, size=(2, 20_000))
    table = customers(20_000, 1, 0, 0)[0].drop(columns="customer").assign(shop=shop, day=day)
    assert compare(table, **units).overall_status == "pass"
    table.loc[19_800:, "new"] += 2 * np.random.default_rng(1).normal(size=200)
    (doubt,) = compare(table, **units).doubts
    assert "between positions 19,800 and 19,999" in doubt.message


def test_rows_that_are_sorted_by_class_are_no_broken_batch():
    rng = np.random.default_rng(0)
    logit = rng.normal(-5, 2, 20_000)
    y = rng.random(len(logit)) < expit(logit)
    table = pd.DataFrame({"y": y, "old": expit(logit + 1), "new": expit(logit)})
    table["x"] = rng.normal(size=len(y))
    assert compare(table.sort_values("y")).warnings == compare(table).warnings
