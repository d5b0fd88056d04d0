"""Tells the model and the user of the hollow or weakened tests that a write brings. It never blocks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from hookwright.checks import suppression
from hookwright.checks.changes import file_changes
from hookwright.checks.situation import Situation
from hookwright.checks.wording import describe
from hookwright.detect.tests import introduced, may_hold_tests
from hookwright.model.finding import UninspectableError
from hookwright.model.verdict import SILENCE, Evidence, Verdict, combine
from hookwright.system.files import read_text
from hookwright.workspace.edits import FileChange

MAX_FILES_SEARCHED = 20

_HEADING = "Hookwright found weak tests in this change:"


def check(situation: Situation) -> Verdict:
    named = ((change, situation.workspace.name_of(change.path)) for change in file_changes(situation))
    return combine([_judge(change, name, situation) for change, name in named if may_hold_tests(name)])


def _judge(change: FileChange, name: str, situation: Situation) -> Verdict:
    config = situation.config
    findings = introduced(
        change.before or "",
        change.after,
        name,
        config.rules_of("tests"),
        max_mocks=config.tests.max_mocks,
        elsewhere=_other_tests(change, situation),
    )
    if not findings:
        return SILENCE
    sorted_out = suppression.sort_out(findings, change.after, name, situation.settings)
    lines = describe(sorted_out.reported, change.after, name)
    note = (_HEADING, *lines) if lines else ()
    return Verdict(
        evidence=Evidence.FINDING,
        rules=tuple(dict.fromkeys(finding.rule.label for finding in findings)),
        context=note,
        notices=note + suppression.announcement(f.rule.label for f in sorted_out.suppressed + sorted_out.commented),
    )


def _other_tests(change: FileChange, situation: Situation) -> Iterator[tuple[str, str]]:
    """Yield the other test files that the agent is writing or has changed. Git is asked only if this is run."""
    name_of = situation.workspace.name_of
    texts = {other.path: other.after for other in file_changes(situation)}
    paths = list(texts)
    with suppress(UninspectableError):
        paths += situation.authorship.agents_changes()
    others = [path for path in dict.fromkeys(paths) if path != change.path and may_hold_tests(name_of(path))]
    for path in others[:MAX_FILES_SEARCHED]:
        yield texts.get(path) or read_text(path) or "", name_of(path)
