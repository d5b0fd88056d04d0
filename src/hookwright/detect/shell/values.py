"""What a word, a variable or a stream holds, as far as that can be told without running anything."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct

from hookwright.model.finding import UninspectableError

if TYPE_CHECKING:
    from hookwright.detect.shell.effects import Discards

HOLE = "\0"
"""Stands for a stretch of text that is not known. No real argument can hold it."""


MAX_CHARACTERS = 8 * 1024 * 1024
MAX_ITEMS = 100_000


class Source(StrEnum):
    FILE = "file"
    """Named by its path."""
    DOWNLOAD = "download"
    """Named by its address."""
    DECODED = "decoded"
    OUTPUT = "output"
    """Of the named command."""
    COMMITTED = "committed"
    """A version of a file that git kept."""
    SHELL = "shell"
    """The output of a shell that takes its commands from its input."""
    SOCKET = "socket"
    VARIABLE = "variable"
    """Of the environment."""
    UNSET = "unset"
    """A variable that neither the line nor the environment sets."""
    CREDENTIALS = "credentials"
    """The whole environment, or what a command that prints credentials printed."""


class Origin(Struct, frozen=True, order=True):
    source: Source
    name: str = ""


Origins = frozenset[Origin]
NO_ORIGINS: Origins = frozenset()


class Value(Struct, frozen=True):
    text: str
    origins: Origins = NO_ORIGINS
    pattern: str = ""
    """The glob that the shell would expand, if this is one."""
    members: Callable[[], Sequence[str] | None] | None = None
    """Lists the paths that this stands for, if `find` chose them; None if they are too many."""
    at_most: bool = False
    """`members` may list more than `find` would choose."""
    listed: Discards | None = None
    """If git listed the paths that this stands for: what deleting them comes to."""
    items: tuple[Value, ...] | None = None
    """The elements of an array, or the entries of a list of files."""

    @property
    def known(self) -> bool:
        return HOLE not in self.text

    @property
    def vanishes(self) -> bool:
        """It is only a variable that is unset, and unless it is quoted, no argument at all."""
        return not self.text and self.has(Source.UNSET)

    def has(self, source: Source) -> bool:
        return any(origin.source is source for origin in self.origins)

    def names(self, source: Source) -> list[str]:
        return sorted(origin.name for origin in self.origins if origin.source is source)

    def holding(self, text: str) -> Value:
        """Return other text of the same origins."""
        return self if text == self.text else Value(text, self.origins)

    def lines(self) -> Sequence[Value]:
        return self.items if self.items is not None else [self.holding(line) for line in self.text.split("\n") if line]


EMPTY = Value("")
UNKNOWN = Value(HOLE)


def origins_of(values: Iterable[Value]) -> Origins:
    return NO_ORIGINS.union(*[value.origins for value in values])


def unknown(source: Source, name: str = "", inputs: Iterable[Value] = ()) -> Value:
    return Value(HOLE, origins_of(inputs) | {Origin(source, name)})


def unset(name: str) -> Value:
    return Value("", frozenset((Origin(Source.UNSET, name),)))


def joined(values: Sequence[Value], separator: str = "") -> Value:
    if len(values) == 1:
        return values[0]
    check_size(sum([len(value.text) for value in values]), len(values))
    return Value(separator.join([value.text for value in values]), origins_of(values))


def listing(items: Sequence[Value]) -> Value:
    """Return a stream with a line for each item."""
    check_size(sum(len(item.text) for item in items), len(items))
    return Value("".join(item.text + "\n" for item in items), origins_of(items), items=tuple(items))


def check_size(characters: int, items: int = 0) -> None:
    if characters > MAX_CHARACTERS or items > MAX_ITEMS:
        raise UninspectableError(f"the command expands past {MAX_CHARACTERS:,} characters or {MAX_ITEMS:,} words")


def shown(text: str) -> str:
    return text.replace(HOLE, "$(…)")
