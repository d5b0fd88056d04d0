"""Edits JSON as text, so that comments, order, spacing and line endings stay as the user has them."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from hookwright.system.jsonc import blank_comments

Address = Sequence[str | int]
"""The keys and indexes that lead from the top of a document to a value."""

_BETWEEN = re.compile(r"[\s,:]*")
_DEFAULT_INDENT = "  "


class _Member(Struct, frozen=True):
    key: str | int
    start: int
    value_start: int
    end: int


class _Container(Struct, frozen=True):
    opening: int
    members: list[_Member]
    closing: int

    def member(self, key: str | int) -> _Member:
        return next(member for member in reversed(self.members) if member.key == key)  # The last duplicate counts.


def line_ending(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def append(text: str, address: Address, value: Any, key: str | None = None) -> str:
    """Add a last item to the array at an address, or with a key a last member to the object there."""
    container = _container_at(text, address)
    label = "" if key is None else f"{json.dumps(key)}: "
    tail = len(text[: container.closing].rstrip())  # After any comment on the last member.
    end = container.members[-1].end if container.members else tail
    has_trailing_comma = _comma_between(text, end, tail) is not None
    if container.members and "\n" not in text[container.opening : container.closing]:
        added = f" {label}{json.dumps(value)}"
    else:
        added = _on_own_lines(text, container, label + json.dumps(value, indent=_indent_step(text)))
        if "\n" not in text[tail : container.closing] and not container.members:
            added += line_ending(text) + _indent_at(text, container.opening)
    if has_trailing_comma:
        return f"{text[:tail]}{added},{text[tail:]}"
    return f"{text[:end]}{',' if container.members else ''}{text[end:tail]}{added}{text[tail:]}"


def remove(text: str, address: Address) -> str:
    """Take out the item or member at an address, with its comma and its lines."""
    container = _container_at(text, address[:-1])
    member = container.member(address[-1])
    place = container.members.index(member)
    is_last = member is container.members[-1]
    comma = _comma_between(text, member.end, container.closing if is_last else container.members[place + 1].start)
    before = text[: member.start]
    after = text[member.end :] if comma is None else text[member.end : comma] + text[comma + 1 :]
    if comma is None and place and (comma := _comma_between(text, container.members[place - 1].end, member.start)):
        before = before[:comma] + before[comma + 1 :]
    kept = before.rstrip()
    if len(kept) == container.opening + 1 and after.lstrip().startswith(("]", "}")):
        return kept + after.lstrip()
    ends_its_line = after.lstrip(" \t").startswith(("\r", "\n"))
    return kept + after if ends_its_line or "\n" not in before[len(kept) :] else before + after.lstrip(" \t")


def has_comment(text: str, address: Address) -> bool:
    container = _container_at(text, address)
    inside = text[container.opening : container.closing]
    return blank_comments(inside).count("/") < inside.count("/")


def _container_at(text: str, address: Address) -> _Container:
    plain = blank_comments(text)
    container = _read_container(plain, _skip(plain, 0))
    for key in address:
        container = _read_container(plain, container.member(key).value_start)
    return container


def _read_container(plain: str, opening: int) -> _Container:
    decode = json.JSONDecoder().raw_decode
    members: list[_Member] = []
    position = _skip(plain, opening + 1)
    while plain[position] not in "]}":
        key, key_end = decode(plain, position) if plain[opening] == "{" else (len(members), position)
        value_start = _skip(plain, key_end)
        members.append(_Member(key, position, value_start, decode(plain, value_start)[1]))
        position = _skip(plain, members[-1].end)
    return _Container(opening, members, position)


def _skip(plain: str, position: int) -> int:
    between = _BETWEEN.match(plain, position)
    return between.end() if between else position


def _comma_between(text: str, start: int, end: int) -> int | None:
    found = blank_comments(text[start:end]).find(",")
    return None if found < 0 else start + found


def _on_own_lines(text: str, container: _Container, rendered: str) -> str:
    outer = _indent_at(text, container.opening)
    inner = _indent_at(text, container.members[-1].start) if container.members else outer
    indent = inner if len(inner) > len(outer) else outer + _indent_step(text)
    return "".join(line_ending(text) + indent + line for line in rendered.split("\n"))


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(text: str) -> str:
    first = re.search(r'\n([ \t]+)"', text)
    return first[1] if first else _DEFAULT_INDENT
