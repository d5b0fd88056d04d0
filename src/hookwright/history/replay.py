"""Replays one transcript through the checks, with a scratch folder for their state."""

from __future__ import annotations

import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, cast

from msgspec import Struct, field
from msgspec.structs import replace

from hookwright.checks import results, shell_gate
from hookwright.checks.context import CheckContext
from hookwright.checks.registry import CHECKS
from hookwright.config.schema import RuleException
from hookwright.config.settings import Settings, load_settings
from hookwright.detect.policy.facts import Facts
from hookwright.engine.decision_log import describe_call, masked
from hookwright.engine.exceptions import draft_exceptions, drop_covered
from hookwright.engine.pipeline import run_checks
from hookwright.history.credentials import Sighting, secrets_of_text, with_value
from hookwright.history.discovery import HostFile
from hookwright.history.past_tree import PastAnalysis, PastTree
from hookwright.history.sessions import PastStep, Selection, Transcript
from hookwright.hosts import get_host
from hookwright.hosts.fields import strings_in
from hookwright.model.action import Write
from hookwright.model.event import Event, EventType
from hookwright.model.finding import Failure, Finding, Rule
from hookwright.model.timing import allowed_seconds
from hookwright.model.verdict import Decision, Verdict
from hookwright.results.secrets import secrets_of_result
from hookwright.system.faults import Fault, attempt
from hookwright.system.folders import Folders
from hookwright.workspace.fingerprints import Fingerprints
from hookwright.workspace.project import find_project_root

Outcome = Literal["denied", "asked", "masked", "flagged"]

NOT_JUDGED = "steps that a check could not finish"

_CHECKS = {event_type: tuple(check for check in checks if check.replayable) for event_type, checks in CHECKS.items()}
_SESSION = "replay"
"""Not the real id, so that the host's saved output is never taken for this session's, and cleaned in place."""
_LONGEST_EXCERPT = 200


class PastFinding(Struct, frozen=True, kw_only=True):
    key: bytes
    rule: Rule
    outcome: Outcome
    depends_on_working_tree: bool
    host: str
    session: str
    time: float
    project: str
    tool: str
    excerpt: str
    exceptions: tuple[RuleException, ...]
    """Those that would let it through."""


class Replayed(Struct, kw_only=True):
    file: HostFile
    session: str = ""
    folder: Path = Path()
    steps: dict[bytes, bool] = {}
    """For the key of each prompt and call, whether it is a call."""
    findings: list[PastFinding] = []
    sightings: list[Sighting] = []
    skipped: Counter[str] = field(default_factory=Counter)


class Replayer(Struct, frozen=True):
    folders: Folders
    config_file: Path | None
    selection: Selection

    def replay(self, file: HostFile) -> Replayed:
        transcript = Transcript(file, self.selection)
        with tempfile.TemporaryDirectory(prefix="hookwright-history-") as state:
            return _SessionReplay(transcript, self, Path(state)).run()


class _SessionReplay:
    def __init__(self, transcript: Transcript, replayer: Replayer, state: Path) -> None:
        self._transcript, self._replayer, self._state = transcript, replayer, state
        self._host = get_host(transcript.file.host)
        self._done = Replayed(file=transcript.file, skipped=transcript.skipped)

    def run(self) -> Replayed:
        for step in self._transcript.steps():
            if step.payloads:
                self._done.steps[step.key] = step.is_call
            if isinstance(attempt(partial(self._replay, step)), Fault):
                self._done.skipped[NOT_JUDGED] += 1
        self._done.session, self._done.folder = self._transcript.session, self._transcript.start_folder
        return self._done

    @cached_property
    def _tree(self) -> PastTree:
        folders = self._replayer.folders
        root = find_project_root(self._transcript.start_folder, folders.home)
        tree = PastTree(root, replace(folders, state=self._state))
        tree.fingerprint = Fingerprints.load(folders.state)  # Exceptions hold digests that were made with it.
        return tree

    @cached_property
    def _settings(self) -> Settings:
        settings = load_settings(self._tree.root, self._replayer.folders, self._replayer.config_file)
        config = settings.config
        harmless = {
            "checkpoints": replace(config.checkpoints, enabled=False),
            "results": replace(config.results, transform=()),
        }
        return replace(settings, config=replace(config, observe=False, **harmless))

    def _replay(self, step: PastStep) -> None:
        self._tree.deadline = time.monotonic() + allowed_seconds(EventType.AFTER_TOOL, 0)
        events = [replace(self._host.parse(*sent, step.cwd), session=_SESSION) for sent in step.payloads]
        if step.text:
            found = secrets_of_text(step.text, "", self._settings, self._tree)
            self._note(found, step, "a prompt" if events else "text that passes no hook")
        if step.is_call:
            self._replay_call(step, *events)
        elif events:
            self._judge(self._context(events[0]), step)

    def _replay_call(self, step: PastStep, call: Event, result: Event | None = None) -> None:
        self._tree.learn(step.originals)
        before = self._context(call)
        self._judge(before, step)
        if result and result.result:
            after = self._context(replace(result, result=replace(result.result, spill=None)))
            attempt(partial(cast(PastAnalysis, after.analysis).continue_from, before.analysis))
            verdict = self._judge(after, step)
            is_masked = results.is_cleaned(after) and after.config.results.redact.secrets
            if verdict.has_rule_of("secrets", "failure") or not is_masked:
                self._note(_secrets_of_result(after), step, f"the result of {_excerpt(after)}")
        if found := _secrets_of_input(before):
            self._note(found, step, _excerpt(before))
        has_run = result and result.result and not result.result.failed
        self._tree.apply(before.analysis.file_changes if has_run else (), before.analysis.changed_paths)

    def _context(self, event: Event) -> CheckContext:
        ctx = CheckContext(event, self._host.CAPABILITIES, self._settings, self._tree)
        ctx.analysis = PastAnalysis(event, self._tree, ctx.config, ctx.custom_rules)
        facts: Facts = self._tree.seen_from(event.cwd)
        ctx.assume(shell_gate.facts, facts)
        return ctx

    def _judge(self, ctx: CheckContext, step: PastStep) -> Verdict:
        self._tree.has_assumed = False
        verdict = _verdict(ctx)
        ctx.session.remember(verdict.remember)
        if any(isinstance(rule, Failure) for rule in verdict.rules):
            self._done.skipped[NOT_JUDGED] += 1
        outcomes = dict(_outcomes(verdict, ctx))
        certain = self._at_best(ctx.event) if outcomes and self._tree.has_assumed and not ctx.event.result else outcomes
        drafts = draft_exceptions(verdict, ctx)[0] if verdict.decision else ()
        self._done.findings += [
            PastFinding(
                key=step.key,
                rule=rule,
                outcome=outcome,
                depends_on_working_tree=rule not in certain,
                host=ctx.event.host,
                session=step.session,
                time=step.time,
                project=str(self._tree.root),
                tool=ctx.event.call.name if ctx.event.call else "",
                excerpt=_excerpt(ctx),
                exceptions=tuple(draft for draft in drafts if draft.rule == rule.id),
            )
            for rule, outcome in outcomes.items()
        ]
        return verdict

    def _at_best(self, event: Event) -> dict[Rule, Outcome]:
        self._tree.assumes_worst = False
        try:
            ctx = self._context(event)
            return dict(_outcomes(_verdict(ctx), ctx))
        finally:
            self._tree.assumes_worst = True

    def _note(self, found: list[Finding], step: PastStep, where: str) -> None:
        self._done.sightings += [Sighting(f, self._transcript.file.host, step.session, step.time, where) for f in found]


def _verdict(ctx: CheckContext) -> Verdict:
    verdict = run_checks(ctx, _CHECKS)
    return drop_covered(verdict, ctx)[0] if verdict.decision else verdict


def _outcomes(verdict: Verdict, ctx: CheckContext) -> Iterator[tuple[Rule, Outcome]]:
    """A verdict also lists the rules that the config suppresses, of which nobody would have been told."""
    event = ctx.event
    for rule in (rule for rule in verdict.rules if not isinstance(rule, Failure)):
        decisions = [objection.decision for objection in verdict.objections if objection.rule == rule]
        if decisions or (verdict.decision and not verdict.objections):
            yield (
                rule,
                "asked" if max(decisions, default=verdict.decision) is Decision.ASK and event.can_ask else "denied",
            )
        elif verdict.replacement and ctx.host.replaces_results and rule.family in ("secrets", "personal"):
            yield rule, "masked"
        elif event.type is not EventType.BEFORE_TOOL or any(rule.id in line for line in verdict.context):
            yield rule, "flagged"


def _excerpt(ctx: CheckContext) -> str:
    if call := ctx.event.call:
        return describe_call(ctx, _LONGEST_EXCERPT, with_content=False) or masked(call.name, ctx, _LONGEST_EXCERPT)
    return masked(ctx.event.prompt, ctx, _LONGEST_EXCERPT)


def _secrets_of_result(ctx: CheckContext) -> list[Finding]:
    stage = results.stage_context(ctx)
    pairs = zip(stage.result.texts, secrets_of_result(stage), strict=True)
    return [with_value(finding, text) for text, findings in pairs for finding in findings]


def _secrets_of_input(ctx: CheckContext) -> list[Finding]:
    call, workspace = ctx.event.call, ctx.workspace
    assert call is not None
    name = next((workspace.name_of(write.path) for write in ctx.event.actions(Write)), "")
    return secrets_of_text("\n".join(strings_in(dict(call.input))), name, ctx.settings, workspace)
