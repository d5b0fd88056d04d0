"""Matches house rules against a file's name or an MCP call."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from hookwright.model.finding import Rule
from hookwright.rules.house import ACCESSES, PathRule, ToolRule, compile_globs
from hookwright.system.paths import IGNORES_CASE


def matches_path(globs: tuple[str, ...], name: str) -> bool:
    """Match a relative name as a .gitignore would, and in any letter case where file systems usually do."""
    return bool(globs) and bool(_spec(globs).match_file(name.lower() if IGNORES_CASE else name))


@lru_cache(maxsize=256)
def _spec(globs: tuple[str, ...]) -> Any:
    return compile_globs([glob.lower() for glob in globs] if IGNORES_CASE else globs)


@lru_cache(maxsize=256)
def home_globs(rule: PathRule) -> tuple[str, ...]:
    return tuple(glob.replace("~", "", 1) for glob in rule.paths if glob.startswith(("~/", "!~/")))


@lru_cache(maxsize=256)
def outside_globs(rule: PathRule) -> tuple[str, ...]:
    """Return the patterns that also mean something outside a project: `/etc/**` and `*.pem`, but not `lib/**`."""
    return tuple(glob for glob in rule.paths if "/" not in glob or glob.lstrip("!").startswith(("/", "**/")))


def matches_call(rule: ToolRule, names: tuple[str, ...], arguments: Mapping[str, Any]) -> bool:
    """Letter case never counts: hosts change that of a server's name, and `PROD` is as dangerous as `prod`."""
    return any(_matches(name, glob) for name in names for glob in rule.tools) and all(
        any(_matches(value, wanted) for value in _values(arguments, key)) for key, wanted in rule.arguments.items()
    )


def _matches(value: Any, glob: Any) -> bool:
    text, pattern = (each if isinstance(each, str) else json.dumps(each) for each in (value, glob))
    return fnmatchcase(text.strip().lower(), pattern.lower())


def _values(value: Any, key: str) -> Iterator[Any]:
    """Any member of a list counts."""
    if isinstance(value, list):
        for member in value:
            yield from _values(member, key)
    elif not key:
        yield value
    elif isinstance(value, Mapping):
        first, _, rest = (key, "", "") if key in value else key.partition(".")
        if first in value:
            yield from _values(value[first], rest)


def fires(rule: Rule, example: str) -> bool:
    """An example is `[ACCESS] PATH`, or `TOOL [JSON]`. Raises `ValueError` for arguments that are not JSON."""
    first, _, rest = example.strip().partition(" ")
    if isinstance(rule, ToolRule):
        return matches_call(rule, (first,), json.loads(rest or "{}"))
    assert isinstance(rule, PathRule)
    access, name = (first, rest.strip()) if first in ACCESSES and rest else (rule.on[0], example.strip())
    globs = home_globs(rule) if name.startswith("~/") else outside_globs(rule) if name.startswith("/") else rule.paths
    return access in rule.on and matches_path(globs, name.removeprefix("~/"))
