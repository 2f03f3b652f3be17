"""The public names and signatures, which every later release must keep."""

import dataclasses
import inspect
from pathlib import Path

import modeldiff_nb as md
from modeldiff_nb.cli.arguments import parser

PINNED = Path(__file__).with_name("public_api.txt")
# The classes that users construct. The library makes the others.
BUILT = {
    *("CalibratedModel", "FunctionModel", "LogitModel", "ModelDiffConfig", "StabilityConfig"),
    *("CheckDecisionPolicy", "CheckSuite", "Condition", "SavedCheck", "Cost"),
}


def ours(thing):
    return getattr(thing, "__module__", "").startswith("modeldiff_nb")


def public_things():
    """Yield the name and value of each public function, class, method and property."""
    modules = {"": md, "stats.": md.stats, "datasets.": md.datasets}
    named = {p + name: getattr(m, name) for p, m in modules.items() for name in m.__all__}
    for name, thing in named.items():
        yield name, thing
        for base in reversed(getattr(thing, "__mro__", ())):
            for member in vars(base) if ours(base) else ():
                value = getattr(thing, member, None)
                if member[0] != "_" and (inspect.isroutine(value) or isinstance(value, property)):
                    yield f"{name}.{member}", value


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if not p.name.startswith("_")]
    return str(inspect.Signature(bare))


def surface():
    for name, thing in public_things():
        takes_arguments = inspect.isroutine(thing) or (inspect.isclass(thing) and name in BUILT)
        yield name + (signature(thing) if takes_arguments else "")
        if dataclasses.is_dataclass(thing):
            yield from (f"{name}.{f.name}" for f in dataclasses.fields(thing) if f.name[0] != "_")
    for command, flags in parser()._subparsers._group_actions[0].choices.items():
        yield from (f"modeldiff-nb {command} {flag}" for flag in flags._option_string_actions)


def test_the_public_surface_is_the_pinned_one():
    """To add to it, run this file as a module. Take no name away."""
    assert set(surface()) == set(PINNED.read_text(encoding="utf-8").splitlines())


def test_every_public_name_has_a_docstring():
    bare = [name for name, thing in public_things() if len(inspect.getdoc(thing) or "") < 15]
    assert bare == ["SplitStrategy"]  # A Literal, which shows its values instead.


if __name__ == "__main__":
    PINNED.write_text("\n".join(sorted(set(surface()))) + "\n", encoding="utf-8")
