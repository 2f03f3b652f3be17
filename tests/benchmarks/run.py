"""Measures modeldiff-nb beside modeldiff-ml: `python -m tests.benchmarks.run [PART ...]`."""

import argparse
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from . import coverage, decisions, doubts, gates, quality, rankers, scores, speed, tables, wild
from .bugs import BUGS, MORE_BUGS
from .pages import markdown, published, write
from .quality import OURS, RECOVERED, THEIRS

PARTS = {
    "speed": speed.against_modeldiff_ml,
    "scaling": speed.scaling,
    "options": speed.options,
    "explorer": speed.explorer,
    "tables": tables.large_folder,
    "recovery": quality.recovery,
    "bugs": quality.bugs,
    "wild": wild.table,
    "wild-fresh": wild.fresh,
    "nulls": quality.nulls,
    "doubts": doubts.table_of_doubts,
    "sound-releases": gates.sound_releases,
    "suggested-suites": gates.suggested_suites,
    "coverage": coverage.table,
    "score-bugs": scores.bugs,
    "score-nulls": scores.nulls,
    "score-coverage": scores.coverage,
    "rankers": rankers.quality,
    "rankers-speed": rankers.speed,
    "unlabeled-bugs": decisions.unlabeled_bugs,
    "unlabeled-nulls": decisions.unlabeled_nulls,
    "reseeded-nulls": decisions.reseeded_nulls,
    "reseeded-bugs": decisions.reseeded_bugs,
    "equal-candidates": decisions.equal_candidates,
}


def headline():
    recovery, bugs = published("recovery").loc["all"], published("bugs")
    nulls, million = published("nulls"), published("speed").loc["1,000,000"]
    drawn = published("wild").query("Tables == 'All'")
    fresh = published("wild-fresh").query("Tables == 'All'")[f"{OURS}: named first"]
    columns = {
        package: {
            **{
                f"Random bugs in {low * 100:g}% to {high * 100:g}% of rows, named first": (
                    drawn.loc[size, f"{package}: named first"]
                )
                for size, (low, high) in wild.SHARES.items()
            },
            "Both again, on draws that played no part in the design": (
                " and ".join(fresh) if package == OURS else "not run"
            ),
            "Planted causes recovered": recovery[f"{package}: recovered"],
            "Findings for each cause": recovery[f"{package}: per cause"],
            "Scripted serving bugs, named first": (
                f"{sum(float(cell.split()[0]) >= RECOVERED for cell in bugs[package])} "
                f"of {len(BUGS | MORE_BUGS)}"
            ),
            "False alarms, in the worst family": max(nulls[package], key=lambda s: float(s[:-1])),
            "1,000,000 rows × 20 columns, on two cores": million[package],
        }
        for package in (OURS, THEIRS)
    }
    return pd.DataFrame(columns).rename_axis("").reset_index()


def machine():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    libraries = ", ".join(f"{n} {version(n)}" for n in ("NumPy", "pandas", "SciPy", THEIRS))
    return (
        f"Measured on {os.cpu_count()} cores of {model[1] if model else platform.processor()}, "
        f"{platform.system()},\nPython {platform.python_version()}, {libraries}."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--write", action="store_true", help="put the figures in the docs")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part called {', '.join(unknown)}")
    for name in given.parts or PARTS:
        text = markdown(PARTS[name]())
        print(f"{name}\n\n{text}\n", flush=True)
        if given.write:
            write(name, text)
    if given.write:
        write("machine", machine())
        write("headline", markdown(headline()))


if __name__ == "__main__":
    main()
