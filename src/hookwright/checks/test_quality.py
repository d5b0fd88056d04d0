"""Warns the model and the user when a write adds ineffective tests or weakens a test or a check. Never blocks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from hookwright.checks import suppression
from hookwright.checks.context import CheckContext
from hookwright.checks.messages import describe
from hookwright.detect.tests import introduced, may_hold_tests
from hookwright.model.action import Write
from hookwright.model.event import EventType
from hookwright.model.finding import Finding, UninspectableError, rules_of
from hookwright.model.verdict import NO_VERDICT, Verdict, combine
from hookwright.workspace.edits import FileChange, current_text, finished_change
from hookwright.workspace.writes import WritePlanned

MAX_FILES_SEARCHED = 20

_HEADING = "Hookwright found weak tests in this change:"
_CHECKS_HEADING = "Hookwright found that this change weakens a check:"


def check(ctx: CheckContext) -> Verdict:
    changes = ctx.analysis.file_changes if ctx.event.type is EventType.BEFORE_TOOL else _unchecked_changes(ctx)
    named = ((change, ctx.workspace.name_of(change.path)) for change in changes)
    return combine([_judge(change, name, changes, ctx) for change, name in named])


def _is_relevant(name: str) -> bool:
    from hookwright.detect.tests.configs import may_configure_checks

    return may_hold_tests(name) or may_configure_checks(name)


def _unchecked_changes(ctx: CheckContext) -> list[FileChange]:
    """Return what a finished call did to tests, unless our hook saw the call before it ran."""
    event, name_of = ctx.event, ctx.workspace.name_of
    writes = [write for write in event.actions(Write) if write.edits and _is_relevant(name_of(write.path))]
    if not writes or event.call is None or (event.result and event.result.failed):
        return []
    if any(planned.call == event.call.id for planned in ctx.session.recall(WritePlanned, about=event.call.id)):
        return []
    return [finished_change(write, ctx.workspace) for write in writes]


def _judge(change: FileChange, name: str, changes: list[FileChange], ctx: CheckContext) -> Verdict:
    from hookwright.detect.tests.configs import weakened

    if found := weakened(change.before or "", change.after, name):
        return _report(_CHECKS_HEADING, found, change, name, ctx)
    if not may_hold_tests(name):
        return NO_VERDICT
    from hookwright.checks.failed_tests import has_failed

    config = ctx.config
    findings = ctx.custom_rules.run(
        config.rules_of("tests"),
        lambda rules: introduced(
            change.before or "",
            change.after,
            name,
            rules,
            max_mocks=config.tests.max_mocks,
            elsewhere=_other_tests(change, changes, ctx),
            has_failed=has_failed(ctx),
        ),
    )
    return _report(_HEADING, findings, change, name, ctx)


def _report(heading: str, findings: list[Finding], change: FileChange, name: str, ctx: CheckContext) -> Verdict:
    if not findings:
        return NO_VERDICT
    filtered = suppression.filter_findings(findings, change.after, name, ctx.settings)
    lines = describe(filtered.reported, change.after, name)
    note = (heading, *lines) if lines else ()
    return Verdict(
        rules=rules_of(findings),
        context=note,
        notices=note + suppression.suppression_notice(f.rule.label for f in filtered.suppressed + filtered.commented),
    )


def _other_tests(change: FileChange, changes: list[FileChange], ctx: CheckContext) -> Iterator[tuple[str, str]]:
    """Yield the other test files that the agent is writing or has changed. Git is asked only if this is run."""
    name_of = ctx.workspace.name_of
    texts = {other.path: other.after for other in changes}
    paths = list(texts)
    with suppress(UninspectableError):
        paths += ctx.authorship.agents_changes()
    others = [path for path in dict.fromkeys(paths) if path != change.path and may_hold_tests(name_of(path))]
    for path in others[:MAX_FILES_SEARCHED]:
        yield texts.get(path) or current_text(path) or "", name_of(path)
