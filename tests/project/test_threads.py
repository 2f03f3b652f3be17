"""What the source must keep to, because an analysis runs on several threads."""

import ast
from pathlib import Path

import modeldiff_nb

NUMPY_DEFAULTS = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}


def error_states():
    for path in Path(modeldiff_nb.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "np.errstate":
                settings = {word.arg: ast.literal_eval(word.value) for word in node.keywords}
                yield f"{path}:{node.lineno}", settings


def test_no_error_state_only_restates_the_defaults():
    """In NumPy 1, one that does cancels another thread's, whose warnings then reach the user."""
    states = dict(error_states())
    assert states
    assert [
        place for place, state in states.items() if state.items() <= NUMPY_DEFAULTS.items()
    ] == []
