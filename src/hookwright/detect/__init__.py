"""Text or bytes in, findings out: no I/O, no host, no config file.

Each family is a module or package of this name that meets `Detector`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from hookwright.model.finding import Finding, Rule


class Detector(Protocol):
    def rules(self) -> Sequence[Rule]:
        """Return the family's built-in rules."""

    def find(self, text: str, path: str = "", extra: tuple[Rule, ...] = ()) -> list[Finding]:
        """Return the findings in order of position, by the built-in rules and the user's `extra` ones.

        `path` is the file's name with forward slashes, relative to the project if it lies inside; it is empty for
        text that is no file. Raises `UninspectableError` past a limit.
        """

    def fires(self, rule: Rule, example: str) -> bool:
        """Say whether a rule matches one of its own `stops` or `allows`."""


@cache
def detector(family: str) -> Detector:
    return cast(Detector, import_module(f"{__name__}.{family}"))
