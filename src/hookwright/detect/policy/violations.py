"""A rule that a call breaks, and what it breaks it on."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from hookwright.detect.effects import Resource, shown
from hookwright.detect.policy.facts import Facts
from hookwright.rules.shell import ShellRule, builtin
from hookwright.system.paths import is_inside
from hookwright.system.text import first_few, printable, shorten
from hookwright.system.windows_paths import native

_MAX_LISTED = 3


class Violation(Struct, frozen=True):
    rule: ShellRule
    targets: tuple[Resource, ...]
    """All of them, and never none. One that could not be determined is not `known`."""
    detail: str = ""
    """A sentence that names the first few. Safe to show."""

    @property
    def message(self) -> str:
        return " ".join(filter(None, (f"{self.rule.label}:", self.rule.why, self.detail, self.rule.instead)))


def violation(reference: str, *targets: Resource, detail: str = "") -> Violation:
    return Violation(builtin(reference), targets, detail)


def path_violation(reference: str, paths: Sequence[str], facts: Facts, label: str = "Target") -> Violation:
    detail = listed(label, [short_path(path, facts) for path in paths])
    return violation(reference, *(Resource("path", path) for path in paths), detail=detail)


def listed(label: str, names: Sequence[str]) -> str:
    return f"{label}: {first_few(names, _MAX_LISTED, lambda name: printable(shorten(shown(name), 120)))}."


def short_path(path: str, facts: Facts) -> str:
    if path.startswith(facts.project + "/"):
        return path[len(facts.project) + 1 :]
    return "~" + path[len(facts.home) :] if is_inside(path, facts.home) else native(path)
