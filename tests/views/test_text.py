from ..cases import compare, features


def test_names_keep_their_script_and_their_spaces_in_every_format():
    name = "東京\u3000本店  Durée\u00a0(min)"
    X = features().rename(columns={"age": name})
    report = compare(X, 2.0 * (X[name] > 60))
    assert name in report.summary()
    assert name in report._repr_html_()
    assert name.replace("  ", " &nbsp;") in report.to_markdown()
