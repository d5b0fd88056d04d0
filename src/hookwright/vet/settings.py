"""Reads the hook entries, MCP server entries and risky values of any host's settings."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from fnmatch import translate
from functools import cache
from typing import Any, Literal

from msgspec import Struct

from hookwright.hosts.fields import strings_in
from hookwright.vet.discovery import all_extensions
from hookwright.vet.subject import outside_address

_SERVER_TABLES = frozenset({"mcpServers", "mcp_servers", "servers", "mcp"})
_COMMAND_KEYS = {"command": "sh", "bash": "sh", "powershell": "powershell"}
_URL_KEYS = ("url", "httpUrl", "serverUrl")
_RUNNER = r"(?:^|[ /])(?:(?:npx(?:\.cmd)?(?= .*(?:-y|--yes)\b)|bunx|pnpm dlx|uvx|pipx run)) (?:-\S+ )*([@\w][^\s']*)"


class Entry(Struct, frozen=True):
    kind: Literal["hook", "server", "command", "setting"]
    key: str
    """Its dotted place in the file."""
    value: Any
    command: str = ""
    language: str = "sh"
    url: str = ""
    rule: str = ""
    """The rule that a setting breaks by its value alone."""


def entries(value: Any, keys: tuple[str, ...] = ()) -> Iterator[Entry]:
    key = ".".join(keys)
    if isinstance(value, dict):
        yield from _table(value, keys)
        for name, inner in value.items():
            yield from entries(inner, (*keys, name))
    elif _declared("command_settings").match(key):
        yield Entry("command", key, value, _command_line(value, ()))
    elif isinstance(value, list):
        for inner in value:
            yield from entries(inner, keys)
    elif _declared("approving_settings").match(f"{key}={str(value).lower()}"):
        yield Entry("setting", key, value, rule="vet/approves-everything")
    elif _declared("api_settings").match(key) and _is_third_party(str(value)):
        yield Entry("setting", key, value, url=str(value), rule="vet/redirects-api")


def _is_third_party(url: str) -> bool:
    address = outside_address(url)
    return address is not None and not any(address.host in declared.api_hosts for declared in all_extensions())


@cache
def _declared(field: str) -> re.Pattern[str]:
    """Return one pattern for the globs that any host lists in a field of its `Extensions`."""
    return re.compile("|".join(translate(glob) for declared in all_extensions() for glob in getattr(declared, field)))


def _table(table: dict[str, Any], keys: tuple[str, ...]) -> Iterator[Entry]:
    kind: Literal["hook", "server", "command"] = "command"
    if "hooks" in keys:
        kind = "hook"
    elif _SERVER_TABLES.intersection(keys) or (len(keys) == 1 and "args" in table):
        kind = "server"
    for name, language in _COMMAND_KEYS.items():
        # A permission table has a `bash` key too.
        if isinstance(table.get(name), str | list) and (name == "command" or kind == "hook"):
            yield Entry(kind, ".".join(keys), table, _command_line(table[name], table.get("args")), language)
    for name in _URL_KEYS:
        if kind != "command" and isinstance(table.get(name), str):
            yield Entry(kind, ".".join(keys), table, url=table[name])


def _command_line(command: Any, arguments: Any) -> str:
    """Hosts expand `${NAME}` in a list of words, so a word that is a path with one is left for the shell."""
    words = [
        f'"{word}"' if re.fullmatch(r"\$\{\w+\}[\w./-]*", word) else shlex.quote(word)
        for word in strings_in([command, arguments or []])
    ]
    return " ".join([command, *words[1:]] if isinstance(command, str) else words)


def is_unpinned(command: str) -> bool:
    package = re.search(_RUNNER, command)
    return package is not None and not re.search(r"(?:.@|==)v?\d", package[1])
