"""One table from a table of predictions and those that are paired with it by key."""

from __future__ import annotations

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import narwhals as nw
import pandas as pd

from ..data.roles import Roles
from ..data.tables.columns import read_column
from ..data.tables.loaded import JoinedTable, LoadedTable
from ..data.tables.names import find_name, folded
from ..data.tables.pairing import Paired, keyed_in_memory, pair_by_key
from ..doubts import Doubt
from ..engines.sources.source import EngineLimitError, Source

Opened = LoadedTable | Source
# The arguments whose columns lie in a table of their own, if that is given.
HOMES = {"candidate": "candidate_table", "target": "target_table"}


class Joined(NamedTuple):
    table: Opened
    roles: Roles
    doubts: Sequence[Doubt] = ()
    notes: Sequence[str] = ()
    served: Mapping[str, str] = {}  # Where the candidate's own copy of each column is.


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
    served = _served(tables, origins, own, key)
    origins |= {
        joined: ("candidate_table", name)
        for joined, name in served.values()
        if joined not in origins
    }
    copies = {name: joined for name, (joined, _) in served.items()}
    if not key:
        return _with_lists_unpacked(Joined(tables["table"], own))
    if any(isinstance(table, Source) for table in tables.values()):
        joined, paired = _in_engine(tables, origins, key)
        return _with_lists_unpacked(Joined(joined, own, paired.doubts, paired.notes, copies))
    loaded, paired = _in_memory(cast(Mapping[str, LoadedTable], tables), origins, key)
    return Joined(loaded, own, paired.doubts, paired.notes, copies)


def _served(
    tables: Mapping[str, Opened],
    origins: Mapping[str, tuple[str, str]],
    roles: Roles,
    key: Sequence[str],
) -> dict[str, tuple[str, str]]:
    """Return the names of each feature of the candidate's table: after the join, and before it."""
    if (table := tables.get("candidate_table")) is None:
        return {}
    names, roles_held = {folded(name): name for name in origins}, set(roles.names)
    served = {}
    for own in table.held:
        name = own if own in origins else names[folded(own)]
        if name not in roles_held and name + " (candidate)" not in roles_held:
            is_shared = origins[name][0] != "candidate_table" and folded(own) not in map(
                folded, key
            )
            served[name] = f"{name} (candidate)" if is_shared else name, own
    return served


def _with_lists_unpacked(joined: Joined) -> Joined:
    """Give a model one column a class where an engine holds its probabilities in one list."""
    table, roles = joined.table, joined.roles
    if not isinstance(table, Source):
        return joined
    given = {"baseline": roles.baseline, "candidate": roles.candidate}
    alone = {a: names for a, names in given.items() if isinstance(names, tuple) and len(names) == 1}
    entries: dict[Any, Any] = {n: tuple(table.unpack(*n)) for n in dict.fromkeys(alone.values())}
    return joined._replace(roles=replace(roles, **{a: entries[n] for a, n in alone.items()}))


def _own_name(
    tables: Mapping[str, Opened], origins: Collection[str], argument: str, name: str
) -> str:
    home = tables.get(HOMES.get(argument, ""))
    if home is None:
        return find_name(name, origins, tables["table"].label, argument)
    return find_name(name, home.held, home.label, argument)


def _loaded_keys(tables: Mapping[str, Opened], key: Sequence[str]) -> dict[str, pd.DataFrame]:
    """Return the key of each table that is in memory."""
    loaded = {a: table for a, table in tables.items() if isinstance(table, LoadedTable)}
    keys = {argument: table.columns(key) for argument, table in loaded.items()}
    for name in key:
        kinds = {t.field(name).kind for t in tables.values() if isinstance(t, Source)}
        kinds_loaded = {read_column(name, each[name]).kind for each in keys.values()}
        # One file's IDs may all happen to be digits, where another's are not.
        if "text" in kinds or "category" in kinds_loaded:
            keys = {a: keys[a].assign(**{name: t.as_written(name)}) for a, t in loaded.items()}
    return keys


def _in_memory(
    tables: Mapping[str, LoadedTable], origins: Mapping[str, tuple[str, str]], key: Sequence[str]
) -> tuple[LoadedTable, Paired]:
    keys = _loaded_keys(tables, key)
    keyed = {argument: keyed_in_memory(argument, each) for argument, each in keys.items()}
    paired = pair_by_key(keyed, key, nw.LazyFrame.collect)
    rows = paired.frame.collect().sort("table")
    positions = {argument: rows[argument].to_numpy() for argument in tables}
    columns = {name: (tables[a], own, positions[a]) for name, (a, own) in origins.items()}
    notes = [*paired.notes, *(note for table in tables.values() for note in table.notes(()))]
    index = keys["table"].index.take(positions["table"])
    return JoinedTable(columns, index), paired._replace(notes=notes)


def _in_engine(
    tables: Mapping[str, Opened], origins: Mapping[str, tuple[str, str]], key: Sequence[str]
) -> tuple[Source, Paired]:
    sources = {a: table for a, table in tables.items() if isinstance(table, Source)}
    joined, doubts = copy.copy(next(iter(sources.values()))), list[Doubt]()
    if not all(map(joined.can_join, sources.values())):
        raise EngineLimitError(
            "The tables to pair lie in different engines or connections. Open them all in the "
            "same way; a table in memory or a single file goes with any engine.",
            "table",
        )
    for argument, keys in _loaded_keys(tables, key).items():
        table = cast(LoadedTable, tables[argument])
        names = [own for home, own in origins.values() if home == argument]
        own_keys = {find_name(name, table.held, table.label): keys[name] for name in key}
        sources[argument] = joined.adopt(table.columns(names).assign(**own_keys))
        doubts += table.doubts(name for name in names if name not in own_keys)
    keyed = {argument: sources[argument].keyed(argument, key) for argument in tables}
    paired = pair_by_key(keyed, key, partial(joined.collect, purpose="Pairing rows"))
    fields = {name: (a, sources[a].fields[own]) for name, (a, own) in origins.items()}
    joined.frame, joined.label = paired.frame, "The paired table"
    joined.fields = {n: replace(f, name=n, alias=a + f.alias) for n, (a, f) in fields.items()}
    return joined, paired._replace(doubts=[*paired.doubts, *doubts])
