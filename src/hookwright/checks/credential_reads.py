"""On a host that cannot replace results, refuses up front to show a file that holds a credential."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hookwright.checks.changes import all_actions
from hookwright.checks.situation import Situation
from hookwright.checks.wording import shown
from hookwright.detect import secrets
from hookwright.detect.patterns import compiled
from hookwright.model.action import Read, Search
from hookwright.model.finding import Finding, Lines
from hookwright.model.limits import MEGABYTE
from hookwright.model.verdict import SILENCE, Decision, Evidence, Verdict
from hookwright.system.files import read_part, read_text
from hookwright.system.paths import is_inside
from hookwright.system.text import to_bytes
from hookwright.workspace.git import GitError

_MAX_SEARCHED_FILES = 2000
_END_BYTES = 4 * MEGABYTE


def check(situation: Situation) -> Verdict:
    results, call = situation.config.results, situation.event.call
    if not results.redact.secrets or call is None or call.name in results.skip_tools:
        return SILENCE
    for path, text, pattern in _shown_files(situation):
        name = situation.workspace.name_of(path)
        findings = secrets.find(text, name, situation.config.rules_of("secrets"))
        lines = Lines(text if findings else "")
        for finding in findings:
            line = lines.position(finding.start)[0]
            if _matches(pattern, lines.lines[line - 1]):
                return _refusal(finding, name, line)
    return SILENCE


def _shown_files(situation: Situation) -> Iterator[tuple[Path, str, str]]:
    """Yield each file with its text and the pattern of the lines that would be shown."""
    for action in all_actions(situation):
        if isinstance(action, Read | Search):
            pattern = action.pattern if isinstance(action, Search) else ""
            if isinstance(action, Search) and os.path.isdir(action.path):
                files = islice(_files_below(action.path, situation), _MAX_SEARCHED_FILES)
                yield from ((path, read_text(path, MEGABYTE) or "", pattern) for path in files)
            else:
                yield action.path, _ends_of(action.path), pattern


def _ends_of(path: Path) -> str:
    """Of a huge file an agent is shown the start or the end, and to search it all would overrun the deadline."""
    text = read_text(path, 2 * _END_BYTES)
    return f"{read_part(path, 0, _END_BYTES)}\n{read_part(path, -_END_BYTES, _END_BYTES)}" if text is None else text


def _files_below(folder: Path, situation: Situation) -> Iterator[Path]:
    if repository := situation.workspace.repository_of(folder):
        with suppress(GitError):
            listed = repository.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return (path for path in listed if is_inside(path, folder))
    return (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)


def _matches(pattern: str, line: str) -> bool:
    try:
        return bool(compiled(f"(?i){pattern}").search(to_bytes(line)))
    except ValueError:
        return True


def _refusal(finding: Finding, name: str, line: int) -> Verdict:
    reason = (
        f"{finding.rule.label} at {shown(name)}:{line}: this file holds a credential, and this host cannot mask a "
        f"tool's result. For a masked copy, run: hookwright clean {shlex.quote(shown(name))}"
    )
    return Verdict(decision=Decision.DENY, evidence=Evidence.FINDING, reasons=(reason,), rules=(finding.rule.label,))
