"""Turns a parsed config file into valid values, and a problem for each key that had to be dropped."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Mapping
from importlib import import_module
from typing import Any, Literal, get_args, get_origin

import msgspec

from hookwright.config.keys import TABLES, TYPES, flatten, suggestion
from hookwright.model.finding import FAMILIES, HOUSE_FAMILIES, IGNORABLE_FAMILIES, Rule

_FAMILIES = (*FAMILIES, *HOUSE_FAMILIES)
_DECISIONS = {
    "secrets": ("warn", "deny"),
    "code": ("warn", "deny"),
    "tests": ("warn",),
    "injection": (),
    "hidden": (),
    "personal": (),
}
"""For the families that cannot take every decision."""
_ACCEPTED_AND_UNUSED = frozenset({"providers", "$schema"})
_GLOB_LISTS = ("exclude", "action_guard.protected", "action_guard.allowed")
_COMPILED_LISTS = ("rule", "results.redact.patterns")
_CPU_SECONDS_TO_COMPILE = 1.0
"""For one list. Config is read before any check runs, and a host that times out lets the call through."""
_IGNORE_ENTRY = rf"(?i)CWE-\d+|(?:{'|'.join(IGNORABLE_FAMILIES)})(?:/[\w*.-]+)?|[a-z]+(?:-[a-z0-9]+)+(?:/rule-\d+)?"


def validate(document: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Return the valid values by dotted key, and "key: cause" for the rest."""
    values: dict[str, Any] = {}
    problems: list[str] = []
    for key, value in flatten(document):
        if key in TYPES:
            _validate_key(key, value, values, problems)
        elif key in TABLES:
            problems.append(f"{key}: expected a table, written [{key}]")
        elif key not in _ACCEPTED_AND_UNUSED:
            problems.append(f"{_quotable(key)}: unknown key{suggestion(key, [*TYPES, *TABLES])}")
    return values, problems


def _quotable(key: str) -> str:
    """Some hosts show notices to the model, so a key that could be an injected sentence is not quoted."""
    return key if re.fullmatch(r"[\w.$-]{1,40}", key) else "(an odd name)"


def _validate_key(key: str, value: Any, values: dict[str, Any], problems: list[str]) -> None:
    kind = get_args(TYPES[key])[0]
    if get_origin(kind) is not tuple or not isinstance(value, list):
        try:
            values[key] = _convert(value, TYPES[key], kind)
        except ValueError as error:
            problems.append(f"{key}: {error}")
        return
    # One bad entry must not switch off the protection that the others give.
    entries = []
    until = time.thread_time() + (_CPU_SECONDS_TO_COMPILE if key in _COMPILED_LISTS else math.inf)
    for number, entry in enumerate(value, 1):
        if time.thread_time() > until:
            problems.append(f"{key}, from entry {number} on: the patterns before it took too long to compile")
            break
        try:
            entries.append(_validate_entry(key, entry, get_args(kind)[0]))
        except ValueError as error:
            problems.append(f"{key}, entry {number}: {error}")
    if entries or not value:
        values[key] = tuple(entries)


def _convert(value: Any, annotated: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, annotated)
    except msgspec.ValidationError as error:
        if get_origin(kind) is Literal:
            choices = [str(choice) for choice in get_args(kind)]
            raise ValueError(f"expected {' or '.join(choices)}{suggestion(str(value), choices)}") from None
        cause = re.sub(r"(?s)(?<=unknown field )`(.*)`", lambda field: _quotable(field[1]), str(error))
        cause = cause.replace("`", "").replace("$.", "").replace("Object", "the table")
        raise ValueError(cause[:1].lower() + cause[1:]) from None


def _validate_entry(key: str, entry: Any, kind: Any) -> Any:
    if kind is Rule:
        kind = _rule_type(entry)
    value = _convert(entry, kind, kind)
    if key == "ignore" and not re.fullmatch(_IGNORE_ENTRY, value):
        raise ValueError("expected a CWE (CWE-502), a rule id (code/python-yaml), a family or a standard")
    if key == "locked" and value not in TYPES and value not in TABLES:
        raise ValueError(f"unknown key{suggestion(value, [*TYPES, *TABLES])}")
    if key == "trust.remotes" and not re.fullmatch(r"[\w.*-]+/[^\s:]+", value):
        raise ValueError("expected a host and a path, without scheme or user, as in github.com/acme/*")
    if key == "results.redact.patterns":
        from hookwright.detect.patterns import compiled
        from hookwright.rules.validation import check_embeddable, count_groups

        compiled(value)
        count_groups(value)
        check_embeddable(value)
    if key in _GLOB_LISTS:
        _check_glob(value)
    return value


def _check_glob(glob: str) -> None:
    from hookwright.rules.house import is_valid_glob

    if not is_valid_glob(glob):
        raise ValueError("expected a pattern as in .gitignore, with forward slashes")


def _rule_type(entry: Any) -> Any:
    family, _, name = str(entry.get("id", "") if isinstance(entry, dict) else "").partition("/")
    if family not in _FAMILIES or not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,59}", name):
        raise ValueError(f"id must be <family>/<name> in lower case, with a family out of {', '.join(_FAMILIES)}")
    if "decision" in entry and family in _DECISIONS and entry["decision"] not in _DECISIONS[family]:
        raise ValueError(f"a {family} rule takes {' or '.join(_DECISIONS[family]) or 'nothing'} as its decision")
    if family in HOUSE_FAMILIES:
        return import_module("hookwright.rules.house").RULE_TYPES[family]
    return import_module(f"hookwright.rules.{family}").RULE_TYPE
