"""House rules: a team's own rules for paths and for MCP tools. None is built in."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Literal, get_args

from msgspec import field

from hookwright.model.finding import Rule

Access = Literal["read", "create", "edit", "delete"]
ACCESSES: tuple[Access, ...] = get_args(Access)


class HouseRule(Rule, frozen=True, kw_only=True):
    decision: Literal["warn", "ask", "deny"] = "ask"
    final: bool = False
    """`hookwright allow` cannot override it."""


class PathRule(HouseRule, frozen=True, kw_only=True):
    paths: tuple[str, ...]
    """As in a .gitignore. One that starts with `~/` is relative to the home folder."""
    on: tuple[Access, ...] = ("create", "edit", "delete")

    def __post_init__(self) -> None:
        if not (self.paths and self.on):
            raise ValueError("`paths` and `on` must not be empty")
        for glob in self.paths:
            if not is_valid_glob(glob) or re.match(r"!?\.\.?/", glob):
                raise ValueError("paths: expected patterns as in .gitignore, with forward slashes and no ./ or ../")


class ToolRule(HouseRule, frozen=True, kw_only=True):
    tools: tuple[str, ...]
    """Globs for `mcp__server__tool`."""
    arguments: dict[str, str | int | float | bool] = field(default_factory=dict)
    """A glob for each argument that must match. A dotted name reaches into an object."""

    def __post_init__(self) -> None:
        if not self.tools or not all(glob.startswith(("mcp__", "*")) for glob in self.tools):
            raise ValueError("tools: expected names such as mcp__server__tool or mcp__server__*")

    def __hash__(self) -> int:
        return hash((self.id, self.tools))


RULE_TYPES: dict[str, type[HouseRule]] = {"files": PathRule, "mcp": ToolRule}


def compile_globs(globs: Sequence[str]) -> Any:
    import re2
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(globs)
    except re2.error:  # One RE2 set holds only a thousand patterns or so.
        return GitIgnoreSpec.from_lines(globs, backend="simple")


def is_valid_glob(glob: str) -> bool:
    import re2
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([glob])
    except (ValueError, re.error, re2.error):  # pathspec compiles with both.
        return False
    return True
