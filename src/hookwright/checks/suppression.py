"""Filters findings by `ignore`, `exclude`, `severity` and inline suppression comments."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from msgspec import Struct

from hookwright.config.loosening import CONTENT_FAMILIES
from hookwright.config.settings import Settings
from hookwright.model.finding import Finding, Lines, Rule, at_least
from hookwright.system.text import pluralize

_NOTICE_PREFIX = "Hookwright suppressed"
_INLINE_KEYWORD = "hookwright:"
_INLINE = r"(?:#|//|/\*|--|;|<!--)\s*hookwright:\s*ignore\[([^\]\n]{1,200})\][ \t:-]*(?=\w[^\n]{2})"


class FilteredFindings(Struct, frozen=True):
    reported: list[Finding]
    suppressed: list[Finding]
    """By the config, whether by a list or by `severity`."""
    commented: list[Finding]
    """By an inline comment."""


def matches_rule(entry: str, rule: Rule) -> bool:
    entry = entry.strip().lower()
    cited = getattr(rule, "standard", None) or ""  # A rule on tests cites the standard that it enforces.
    return entry in (rule.family, f"cwe-{rule.cwe}", cited, cited.partition("/")[0]) or fnmatchcase(rule.id, entry)


def is_ignored(rule: Rule, settings: Settings) -> bool:
    unavailable = () if rule.family in CONTENT_FAMILIES else settings.content_only
    return any(matches_rule(entry, rule) for entry in settings.config_for(rule).ignore if entry not in unavailable)


def matches_globs(name: str, globs: tuple[str, ...]) -> bool:
    """Match a path, relative to the project, as a .gitignore would."""
    return bool(globs) and bool(_glob_spec(globs).match_file(name))


@lru_cache(maxsize=32)
def _glob_spec(globs: tuple[str, ...]) -> Any:
    from hookwright.rules.house import compile_globs

    return compile_globs(globs)


def filter_findings(findings: list[Finding], text: str, name: str, settings: Settings) -> FilteredFindings:
    """Sort the findings in one text. `name` is its file's; in a text that is no file, comments suppress nothing."""
    filtered = FilteredFindings([], [], [])
    config = settings.config
    excluded = bool(findings and name) and matches_globs(name, config.exclude)
    comments = _InlineComments(text) if findings and name and _INLINE_KEYWORD in text else None
    for finding in findings:
        rule = finding.rule
        of_content = rule.family in CONTENT_FAMILIES
        allowed = settings.config_for(rule)  # A lower config may still tighten.
        if of_content and not (at_least(rule.severity, config.severity) or at_least(rule.severity, allowed.severity)):
            if at_least(rule.severity, "medium"):  # What the default threshold drops is not announced.
                filtered.suppressed.append(finding)
        elif is_ignored(rule, settings) or (of_content and excluded and matches_globs(name, allowed.exclude)):
            filtered.suppressed.append(finding)
        elif of_content and comments and not settings.policy_of(rule) and comments.cover(finding):
            filtered.commented.append(finding)
        else:
            filtered.reported.append(finding)
    return filtered


def inline_comments(text: str) -> Counter[str]:
    """Count the entries of a text's suppression comments."""
    found = re.findall(_INLINE, text) if _INLINE_KEYWORD in text else []
    return Counter(entry.strip().lower() for entries in found for entry in entries.split(","))


class _InlineComments:
    def __init__(self, text: str) -> None:
        self._lines = Lines(text)
        self._entries = {
            number: inline_comments(line) for number, line in enumerate(self._lines.lines, 1) if _INLINE_KEYWORD in line
        }
        self._alone = {n for n in self._entries if re.match(_INLINE, self._lines.lines[n - 1].lstrip(' \t"{'))}

    def cover(self, finding: Finding) -> bool:
        """A comment counts on the finding's first or last line, or on a line of its own just above."""
        first, last = (self._lines.position(at)[0] for at in (finding.start, max(finding.end - 1, finding.start)))
        nearby = {first, last} | ({first - 1} & self._alone)
        return any(matches_rule(entry, finding.rule) for number in nearby for entry in self._entries.get(number, ()))


def suppression_notice(labels: Iterable[str]) -> tuple[str, ...]:
    """Tell the user what was suppressed, given the rule's label for each finding."""
    counts = Counter(labels)
    if not counts:
        return ()
    listed = ", ".join(label if count == 1 else f"{label} ({count})" for label, count in counts.items())
    return (f"{_NOTICE_PREFIX} {pluralize(counts.total(), 'finding')}, as configured: {listed}.",)


def without_suppression_notices(notices: Iterable[str]) -> tuple[str, ...]:
    """A call that is refused has let no finding through."""
    return tuple(notice for notice in notices if not notice.startswith(_NOTICE_PREFIX))
