"""Public docstrings name every parameter and the result. Functions and classes have examples."""

import dataclasses
import inspect
import re

import pytest

from tests.project.test_public_api import BUILT, public_things

PUBLIC = {
    name: thing
    for name, thing in public_things()
    if inspect.isroutine(thing) or inspect.isclass(thing)
}


def sections(thing):
    """Return the text under each heading of a numpydoc docstring."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(thing) or "", flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def documented_names(thing):
    """Return the names in entries such as ``baseline, candidate : array_like``."""
    headings = ("Parameters", "Other Parameters", "Attributes")
    lines = "\n".join(sections(thing).get(heading, "") for heading in headings).splitlines()
    entries = [line.partition(":")[0] for line in lines if not line.startswith(" ")]
    return set(re.findall(r"\w+", " ".join(entries)))


def names_to_document(name, thing):
    """Return the parameters of what users call, or the fields of what they receive."""
    if inspect.isroutine(thing) or name in BUILT:
        names = list(inspect.signature(thing).parameters)
    elif dataclasses.is_dataclass(thing):
        names = [field.name for field in dataclasses.fields(thing)]
    else:
        names = []
    return {name for name in names if name != "self" and not name.startswith("_")}


def required_sections(name, thing):
    is_method = inspect.isroutine(thing) and inspect.isclass(PUBLIC.get(name.rpartition(".")[0]))
    required = set() if is_method else {"Examples"}
    if inspect.isroutine(thing) and thing.__annotations__.get("return") not in (None, "None"):
        required.add("Returns")
    return required


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_docstring_is_complete(name):
    thing = PUBLIC[name]
    missing = names_to_document(name, thing)
    for source in getattr(thing, "__mro__", [thing]):  # A base class documents its own fields.
        missing -= documented_names(source)
    missing |= required_sections(name, thing) - set(sections(thing))
    assert not missing, f"The docstring of {name} lacks {sorted(missing)}."
