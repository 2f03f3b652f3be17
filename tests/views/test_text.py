import re
from dataclasses import replace

import modeldiff_nb as md
from modeldiff_nb.views.formats.numbers import percent_and_ends

from ..cases import compare, features


def test_names_keep_their_script_and_their_spaces_in_every_format():
    name = "東京\u3000本店  Durée\u00a0(min)"
    X = features().rename(columns={"age": name})
    report = compare(X, 2.0 * (X[name] > 60))
    assert name in report.summary()
    assert name in report._repr_html_()
    assert name.replace("  ", " &nbsp;") in report.to_markdown()


def test_a_fall_in_a_score_is_negative_in_every_sentence():
    report = md.compare_predictions(*md.datasets.make_example(6000), metric="recall")
    said = " ".join(report.summary().split())
    assert re.search(r"Adds −\S+ to the overall recall;.*? against the remaining rows −", said)


def test_a_narrow_interval_of_a_share_keeps_its_ends_apart():
    share = replace(compare(features(), 0).loss.difference, degenerate=False)
    share = replace(share, value=0.2194, low=0.2163, high=0.2226)
    assert percent_and_ends(share) == ("21.94%", "21.63% to 22.26%")


def test_a_wide_table_wraps_within_its_columns():
    rows = md.datasets.make_example(2000)
    suite = md.CheckSuite("binary_classification", "recall").with_check([("plan", "==", "pro")])
    suite = suite.with_check(
        name="Ranking (all rows)", metric="roc_auc", limit=0.7, max_loss_increase=0.01
    )
    suite = suite.with_check(metric="log_loss", max_relative_increase=0.05)
    result = md.evaluate_checks(suite, *rows)
    _, *lines = result.summary().splitlines()
    assert max(map(len, lines)) <= 120
    cells = [
        c for section in result._document().sections for row in section.rows for c in row.cells
    ]
    assert all(word in "".join(lines) for c in cells for word in f"{c.text} {c.detail}".split())
