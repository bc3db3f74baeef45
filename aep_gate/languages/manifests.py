"""Puts the check settings of one version of a manifest into another."""

import copy
import tomllib
from collections.abc import Iterable
from typing import Any

Table = dict[str, Any]


def read_toml(content: bytes) -> Table:
    return tomllib.loads(content.decode("utf-8-sig"))


def write_toml(table: Table) -> bytes:
    import tomlkit

    return tomlkit.dumps(table).encode()


def put_back(new: Table, old: Table, dotted_keys: Iterable[str]) -> list[str]:
    """Gives `new` the values that `old` has at some keys, and says which of them differed."""
    differing = []
    for dotted in dotted_keys:
        *outer, last = dotted.split(".")
        wanted = _table_at(old, outer).get(last)
        if _table_at(new, outer).get(last) == wanted:
            continue
        differing.append(dotted)
        holder = new
        for key in outer:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        if wanted is None:
            del holder[last]
        else:
            holder[last] = copy.deepcopy(wanted)
    return differing


def _table_at(table: Any, keys: Iterable[str]) -> Table:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}
