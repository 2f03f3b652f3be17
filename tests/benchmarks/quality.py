"""Whether findings are right: planted causes, real bugs, and false alarms."""

import importlib
import operator
import os
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_limits

import modeldiff_nb as md

from .bugs import BUGS, MORE_BUGS, bugged
from .scenarios import NULLS, PLANTED, null, planted

OURS, THEIRS = "modeldiff-nb", "modeldiff-ml"
MODULES = {OURS: "modeldiff_nb", THEIRS: "modeldiff"}
PLANTED_RUNS, NULL_RUNS, RECOVERED = 10, 400, 0.8
OPERATORS = {
    "<=": operator.le,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
    "in": lambda column, values: column.isin(values),
    "not_in": lambda column, values: ~column.isin(values),
    "is_present": lambda column, _: True,
}
REPEATED = {
    "30 subsamples": md.StabilityConfig(),
    "5 folds": md.StabilityConfig(n_folds=5),
}


def compare(package, case, stability=None):
    """Return the whole report of a comparison with default settings, as a dict."""
    arguments = case.baseline, case.candidate, case.X, case.y, case.task, case.metric
    options = case.options | ({"progress": False} if package == OURS else {})
    if stability:
        report = md.compare_stable_predictions(*arguments, stability_config=stability, **options)
        return report.to_dict()
    module = importlib.import_module(MODULES[package])
    return module.compare_predictions(*arguments, **options).to_dict()


def members(region, X):
    """Return a region's rows from its JSON, without the package under test."""
    mask = np.ones(len(X), bool)
    for condition in region["conditions"]:
        if "derived" in condition:  # The causes scored here all lie in the columns.
            return ~np.ones(len(X), bool)
        column = X[condition["feature"]]
        if condition["operator"] == "is_missing":
            mask &= column.isna().to_numpy()
        else:
            holds = OPERATORS[condition["operator"]](column, condition["value"])
            mask &= (holds & column.notna()).to_numpy()
    return mask


def significant(report, kind="regression"):
    return [region for region in report[f"{kind}_regions"] if region["significant"]]


def overlaps(case, regions):
    """Return each cause's Jaccard overlap with the finding matched to it, one to one."""
    best, found = np.zeros(len(case.causes)), [members(region, case.X) for region in regions]
    if found:
        jaccard = np.array([[(c & f).sum() / (c | f).sum() for f in found] for c in case.causes])
        rows, columns = linear_sum_assignment(jaccard, maximize=True)
        best[rows] = jaccard[rows, columns]
    return best


def each(function, *choices):
    """Return the function's value for every combination of the choices, in a Series."""
    combinations = list(product(*choices))
    processes = int(os.environ.get("BENCH_PROCESSES", os.cpu_count()))
    with ProcessPoolExecutor(processes, initializer=threadpool_limits, initargs=(1,)) as pool:
        values = list(pool.map(function, *zip(*combinations, strict=True), chunksize=3))
    return pd.Series(values, pd.MultiIndex.from_tuples(combinations))


def _recovered(package, scale, family, seed):
    case = planted(family, seed, scale=scale)
    regions = significant(compare(package, case))
    return np.array([np.sum(overlaps(case, regions) >= RECOVERED), len(regions), len(case.causes)])


def recovery(packages=(OURS, THEIRS), first_seed=0):
    """Return the share of causes recovered and the findings a cause, by package and family."""
    seeds = range(first_seed, first_seed + PLANTED_RUNS)
    runs, columns = each(_recovered, packages, (1, 0.5), PLANTED, seeds), {}
    for package in packages:
        for family in [*PLANTED, "all"]:
            chosen = slice(None) if family == "all" else family
            (found, findings, causes), (faint, *_) = (
                runs.loc[package, scale, chosen].sum() for scale in (1, 0.5)
            )
            columns.setdefault(f"{package}: recovered", {})[family] = f"{found / causes:.0%}"
            columns.setdefault(f"{package}: per cause", {})[family] = f"{findings / causes:.2f}"
            columns.setdefault(f"{package}: faint", {})[family] = f"{faint / causes:.0%}"
    return pd.DataFrame(columns).rename_axis("Family").reset_index()


def _first_finding(name, package):
    case = bugged((BUGS | MORE_BUGS)[name])
    regions = significant(compare(package, case))
    return (
        overlaps(case, regions[:1])[0],
        len(regions),
        regions[0]["description"] if regions else "",
    )


def bugs(packages=(OURS, THEIRS)):
    """Return each first finding's overlap with its bug, and how many findings there are."""
    runs, rows = each(_first_finding, BUGS | MORE_BUGS, packages), []
    for name in BUGS | MORE_BUGS:
        scores = {p: "{:.2f} ({})".format(*runs[name, p][:2]) for p in packages}
        rule = runs[name, OURS][2]
        rows.append({"Bug": name, **scores, "Our first finding": f"`{rule}`" if rule else "None"})
    return pd.DataFrame(rows)


def _false_alarm(method, family, seed):
    report = compare(
        OURS if method in REPEATED else method, null(family, seed), REPEATED.get(method)
    )
    return bool(significant(report) or significant(report, "improvement"))


def nulls(methods=(OURS,), families=NULLS, count=200):
    """Return the share of comparisons of equal models with any significant region."""
    runs = each(_false_alarm, methods, families, range(count))
    shares = runs.groupby(level=[1, 0]).mean().unstack().loc[list(families), list(methods)]
    return shares.map("{:.1%}".format).rename_axis("Family").reset_index()


def other_nulls():
    """Return the same for stable discovery and for modeldiff-ml, on the first five families."""
    return nulls((*REPEATED, THEIRS), NULLS[:5], NULL_RUNS)
