"""One table from a table of predictions and those that are paired with it by key."""

from __future__ import annotations

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import narwhals as nw

from ..data.roles import Roles
from ..data.tables.columns import read_column
from ..data.tables.loaded import JoinedTable, LoadedTable
from ..data.tables.names import find_name, folded
from ..data.tables.pairing import Paired, keyed_in_memory, pair_by_key
from ..doubts import Doubt
from ..engines.sources.source import Source
from ..errors import InputError
from ..extras import import_extra

Opened = LoadedTable | Source
# The arguments whose columns lie in a table of their own, if that is given.
HOMES = {"candidate": "candidate_table", "target": "target_table"}


class Joined(NamedTuple):
    table: Opened
    roles: Roles
    doubts: Sequence[Doubt] = ()
    notes: Sequence[str] = ()


def join(tables: Mapping[str, Opened], roles: Roles, key: Sequence[str]) -> Joined:
    """Return all tables as one, with the roles under its own names for their columns."""
    origins = {name: ("table", name) for name in tables["table"].held}
    for argument, table in tables.items():
        held = {folded(name) for name in origins}
        origins |= {name: (argument, name) for name in table.held if folded(name) not in held}
    own = roles.renamed(partial(_own_name, tables, origins))
    away = {a: home for a, home in HOMES.items() if home in tables}
    # Two logs may both call their column "score". Any other namesake of a moved column is dropped.
    taken = {name for a, names in own.by_argument.items() if a not in away for name in names}
    suffixes = {a: f" ({a})" if taken & set(own.by_argument[a]) else "" for a in away}
    for argument, home in away.items():
        origins |= {name + suffixes[argument]: (home, name) for name in own.by_argument[argument]}
    own = own.renamed(lambda argument, name: name + suffixes.get(argument, ""))
    if not key:
        return Joined(tables["table"], own)
    sources = [table for table in tables.values() if isinstance(table, Source)]
    if sources:
        joined, paired = _in_engine(tables, sources, origins, key)
        return Joined(joined, own, paired.doubts, paired.notes)
    loaded, paired = _in_memory(cast(Mapping[str, LoadedTable], tables), origins, key)
    return Joined(loaded, own, paired.doubts, paired.notes)


def _own_name(
    tables: Mapping[str, Opened], origins: Collection[str], argument: str, name: str
) -> str:
    home = tables.get(HOMES.get(argument, ""))
    if home is None:
        return find_name(name, origins, tables["table"].label, argument)
    return find_name(name, home.held, home.label, argument)


def _in_memory(
    tables: Mapping[str, LoadedTable], origins: Mapping[str, tuple[str, str]], key: Sequence[str]
) -> tuple[LoadedTable, Paired]:
    keys = {argument: table.columns(key) for argument, table in tables.items()}
    for name in key:
        # One file's IDs may all happen to be digits, where another's are not.
        if any(read_column(name, each[name]).kind == "category" for each in keys.values()):
            keys = {a: keys[a].assign(**{name: t.as_written(name)}) for a, t in tables.items()}
    keyed = {argument: keyed_in_memory(argument, each) for argument, each in keys.items()}
    paired = pair_by_key(keyed, key, nw.LazyFrame.collect)
    rows = paired.frame.collect().sort("table")
    positions = {argument: rows[argument].to_numpy() for argument in tables}
    columns = {name: (tables[a], own, positions[a]) for name, (a, own) in origins.items()}
    notes = [*paired.notes, *(note for table in tables.values() for note in table.notes(()))]
    index = keys["table"].index.take(positions["table"])
    return JoinedTable(columns, index), paired._replace(notes=notes)


def _in_engine(
    tables: Mapping[str, Opened],
    sources: Sequence[Source],
    origins: Mapping[str, tuple[str, str]],
    key: Sequence[str],
) -> tuple[Source, Paired]:
    joined = copy.copy(sources[0])
    if len({type(source) for source in sources}) > 1:
        raise InputError(
            "The tables to pair lie in different engines or connections. Open them all in the "
            "same way; a table in memory or a single file goes with any engine.",
            "table",
        )
    alike = {
        argument: table if isinstance(table, Source) else joined.adopt(_as_arrow(table))
        for argument, table in tables.items()
    }
    keyed = {argument: source.keyed(argument, key) for argument, source in alike.items()}
    paired = pair_by_key(keyed, key, partial(joined.collect, purpose="Pairing rows"))
    fields = {name: (a, alike[a].fields[own]) for name, (a, own) in origins.items()}
    joined.frame = paired.frame
    joined.fields = {n: replace(f, name=n, alias=a + f.alias) for n, (a, f) in fields.items()}
    doubts = [d for t in tables.values() if isinstance(t, LoadedTable) for d in t.doubts(t.held)]
    return joined, paired._replace(doubts=[*paired.doubts, *doubts])


def _as_arrow(table: LoadedTable) -> Any:
    frame = table.columns(table.held)
    plain = frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
    arrow = import_extra("pyarrow", "parquet", "Pairing rows in memory with an engine's")
    return arrow.Table.from_pandas(plain, preserve_index=False)
