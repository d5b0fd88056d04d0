"""Coding standards: short numbered rules that an agent reads at the start of a session."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from hookwright.model.finding import Severity
from hookwright.rules.loader import read_data

Scope = Literal["web-frontend", "web-backend", "database", "mobile", "desktop", "cli", "devops", "agentic-ai"]
Compliance = Literal["gdpr", "pci-dss", "hipaa", "accessibility"]

SCOPES: tuple[Scope, ...] = get_args(Scope)
COMPLIANCE: tuple[Compliance, ...] = get_args(Compliance)

MAX_RULE_CHARACTERS = 1000


class StandardRule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    severity: Severity = "high"
    text: str

    def __post_init__(self) -> None:
        if not 0 < len(self.text.strip()) <= MAX_RULE_CHARACTERS:
            raise ValueError(f"a rule's text must have from 1 to {MAX_RULE_CHARACTERS} characters")


class Standard(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Rules on one topic. A rule's number is its place, from 1. Ignore lists cite it, so add rules at the end only."""

    id: str
    rules: tuple[StandardRule, ...]

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", self.id):
            raise ValueError("a standard's id is lower-case words joined by hyphens, such as team-logging")
        if not self.rules:
            raise ValueError("a standard needs at least one rule")


def citation(standard: str, number: int) -> str:
    """Name one rule of a standard, as messages and ignore lists do."""
    return f"{standard}/rule-{number}"


def built_in(scopes: Iterable[str] = (), compliance: Iterable[str] = ()) -> list[Standard]:
    """Return the core standards and those that are switched on. No other file is read."""
    wanted = {*scopes, *compliance}
    files = ["core", *(s for s in SCOPES if s in wanted), *(f"compliance-{c}" for c in COMPLIANCE if c in wanted)]
    return [standard for file in files for standard in _load(file)]


@cache
def _load(file: str) -> tuple[Standard, ...]:
    return msgspec.convert(read_data(f"standards/{file}.toml")["standard"], tuple[Standard, ...])
