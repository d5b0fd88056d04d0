"""Patterns for dotted names: `*` is any text, `{a,b}` is either, and a leading `**.` is any owner or none."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import Generic, TypeVar

T = TypeVar("T")

ANONYMOUS = "?"
"""Stands for an owner that has no importable name: a parameter, a literal, a local class."""

_REMEMBERED_NAMES = 4096
_SPACE_FOR_PUNCTUATION = bytes(b if chr(b).isalnum() or b == ord("_") or b > 127 else ord(" ") for b in range(256))


def words_of(text: str) -> set[bytes]:
    """Return the identifiers in a text. This is many times faster than a regular expression."""
    return set(text.encode(errors="replace").translate(_SPACE_FOR_PUNCTUATION).split())


def last_part(name: str) -> str:
    return name.rpartition(".")[2]


def alternatives(part: str) -> list[str]:
    pieces = re.split(r"\{(.*?)\}", part)
    choices = [piece.split(",") if index % 2 else [piece] for index, piece in enumerate(pieces)]
    return ["".join(choice) for choice in product(*choices)]


def _translate(pattern: str) -> str:
    pieces = re.split(r"\{(.*?)\}", pattern)
    escaped = [re.escape(piece) for piece in pieces]
    escaped[1::2] = [f"(?:{piece.replace(',', '|')})" for piece in escaped[1::2]]
    return "".join(escaped).replace(r"\*\*\.", r"(?:.*\.)?")


@lru_cache(maxsize=2048)
def _compiled(pattern: str) -> re.Pattern[str]:
    """A wildcard in the last part stays within it; one in the owner may span several parts."""
    owner, dot, last = pattern.rpartition(".")
    source = _translate(owner + dot).replace(r"\*", ".*") + _translate(last).replace(r"\*", "[^.]*")
    return re.compile(source, re.IGNORECASE)


class NameTable(Generic[T]):
    """Finds the entries whose pattern fits a name. Case matters only in a last part that has no wildcard."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_last_part: defaultdict[str, list[tuple[int, str, T]]] = defaultdict(list)
        for rank, (pattern, entry) in enumerate(entries):
            last = last_part(pattern)
            for key in ["*"] if "*" in last else alternatives(last):
                self._by_last_part[key].append((rank, pattern, entry))
        self.lookup = lru_cache(maxsize=_REMEMBERED_NAMES)(self._lookup)

    def _lookup(self, *names: str) -> tuple[T, ...]:
        """Return the entries that fit any of the names, in the order in which they were given."""
        found = {
            rank: entry
            for name in names
            for key in (last_part(name), "*")
            for rank, pattern, entry in self._by_last_part.get(key, ())
            if _compiled(pattern).fullmatch(name)
        }
        return tuple(found[rank] for rank in sorted(found))


def module_name(specifier: str) -> str:
    """Turn the path of an import into a dotted name. That of a project's own module never equals a library's."""
    name = specifier.strip("\"'`").removeprefix("node:").replace("/", ".").replace("\\", ".")
    return f"{ANONYMOUS}.{name.lstrip('.')}" if name.startswith(".") else name
