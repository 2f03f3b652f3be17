"""Every example in the package's docstrings runs, and prints what it shows."""

import doctest
import importlib
import pkgutil

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md


def all_docstrings():
    for found in pkgutil.walk_packages(md.__path__, "modeldiff_nb."):
        if not found.name.endswith("__main__"):
            yield from doctest.DocTestFinder().find(importlib.import_module(found.name), globs={})
    yield from doctest.DocTestFinder(recurse=False).find(md, globs={})


DOCSTRINGS = [docstring for docstring in all_docstrings() if docstring.examples]


@pytest.mark.parametrize("docstring", DOCSTRINGS, ids=lambda docstring: docstring.name)
def test_an_example_prints_what_it_shows(docstring, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docstring.globs = {"md": md, "np": np, "pd": pd, "__name__": "__main__"}
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    failures = []
    assert runner.run(docstring, out=failures.append).failed == 0, "".join(failures)


@pytest.mark.parametrize("module", [md.stats, md.datasets], ids=lambda module: module.__name__)
def test_public_names_have_an_example_that_is_run(module):
    tested = {docstring.name for docstring in DOCSTRINGS}
    public = [getattr(module, name) for name in module.__all__]
    assert [item for item in public if f"{item.__module__}.{item.__name__}" not in tested] == []
