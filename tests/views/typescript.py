"""Writes the front end's types from the payload's: `python -m tests.views.typescript`."""

import dataclasses
import types
import typing
from pathlib import Path

from modeldiff_nb.views.explorer import payload

TARGET = Path(__file__).parents[2] / "js" / "src" / "payload.ts"
SCALARS = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}


def typescript(hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return " | ".join(f'"{value}"' for value in arguments)
    if origin in (types.UnionType, typing.Union):
        return " | ".join(map(typescript, arguments))
    if origin is list:
        return f"{typescript(arguments[0])}[]"
    if origin is dict:
        return f"Record<string, {typescript(arguments[1])}>"
    if hint is typing.Any:
        return "unknown"
    return hint.__name__ if dataclasses.is_dataclass(hint) else SCALARS[hint]


def source():
    parts = ["// Generated from views/explorer/payload.py by `make bundle`. Do not edit.\n"]
    for kind in filter(dataclasses.is_dataclass, vars(payload).values()):
        hints = typing.get_type_hints(kind).items()
        fields = "".join(f"  {name}: {typescript(hint)};\n" for name, hint in hints)
        parts.append(f"export interface {kind.__name__} {{\n{fields}}}\n")
    for name in ("Edit", "Question"):
        parts.append(f"export type {name} = {typescript(getattr(payload, name))};\n")
    return "\n".join(parts)


if __name__ == "__main__":
    TARGET.write_text(source(), encoding="utf-8")
