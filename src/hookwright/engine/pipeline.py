"""Turns a request into a reply, inside the error boundary."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from hookwright.checks.context import CheckContext
from hookwright.checks.registry import CHECKS, Check
from hookwright.config.settings import load_settings
from hookwright.engine import failures, stop_prompts
from hookwright.engine.answers import track_questions
from hookwright.engine.delivery import deliver_or_queue
from hookwright.engine.request import Request, read_payload
from hookwright.hosts import get_host, identify
from hookwright.hosts.contract import Capabilities, Host, Payload
from hookwright.hosts.degrade import degrade
from hookwright.hosts.parser import cwd_of, event_name
from hookwright.model.event import Event, EventType
from hookwright.model.timing import allowed_seconds
from hookwright.model.verdict import NO_VERDICT, Decision, Reply, Verdict, combine
from hookwright.system.faults import Fault, attempt, raise_deadline_exceeded
from hookwright.system.folders import REPLAY_STATE, Folders, folders_of
from hookwright.system.paths import absolute
from hookwright.system.posix import alarm
from hookwright.workspace.logs import record_call
from hookwright.workspace.project import Workspace, find_project_root, project_of_session
from hookwright.workspace.session import Session
from hookwright.workspace.targets import with_real_targets

CheckRunner = Callable[[CheckContext], Verdict]


def answer(request: Request, runner: CheckRunner | None = None) -> Reply:
    """Never raises, whatever the payload. `runner` replaces `run_checks`."""
    started = time.monotonic() - request.seconds_late
    payload = attempt(partial(read_payload, request.payload))
    if isinstance(payload, Fault):
        return _answer_unreadable(request, payload, started)
    host = get_host(name := identify(payload, request.host))
    reply = attempt(partial(_answer, request, payload, host, started, runner or run_checks))
    if isinstance(reply, Fault):
        request = replace(request, host=name, event=event_name(payload, host, request.event))
        return _answer_unreadable(request, reply, started)
    return _completed(reply, host)


def _completed(reply: Reply, host: Host) -> Reply:
    return reply if reply.stdout or reply.exit_code else replace(reply, stdout=host.CAPABILITIES.empty_reply)


def _answer_unreadable(request: Request, fault: Fault, started: float) -> Reply:
    """A result follows `fail_mode` even so, and withholding it takes a reply in the tool's own shape."""
    from hookwright.engine.outline import outline_of

    outline = attempt(partial(outline_of, request.payload))
    if outline and not isinstance(outline, Fault):
        host = get_host(name := identify(outline, request.host))
        request = replace(request, host=name, event=event_name(outline, host, request.event))
        event = attempt(partial(host.parse, request.event, outline, request.cwd))
        if isinstance(event, Event) and event.type is EventType.AFTER_TOOL:
            runner = partial(failures.unreadable_result, fault)
            if not isinstance(reply := attempt(partial(_answer, request, outline, host, started, runner)), Fault):
                return _completed(reply, host)
    return _completed(failures.unreadable_payload(request, fault), get_host(request.host))


def _answer(request: Request, payload: Payload, host: Host, started: float, runner: CheckRunner) -> Reply:
    cwd = cwd_of(payload, host, request.cwd)
    event = host.parse(event_name(payload, host, request.event), payload, cwd)
    if event.type is EventType.OTHER:
        return Reply()
    ctx = check_context(request, event, host.CAPABILITIES, started)
    if event.occurrence and not ctx.session.claim(event.occurrence, f"{request.host} {request.event}"):
        return Reply()  # The host loads our hooks from two files, and takes the other's answer.
    verdict = attempt(partial(runner, ctx))
    if isinstance(verdict, Fault):
        verdict = failures.all_checks_failed(verdict, ctx)
    verdict = _finalize(verdict, ctx, started)
    if event.type is EventType.STOP and ctx.host.resends_stop_reasons:
        stop_prompts.note_stop(ctx.session)
    return host.render(event, verdict, payload) if verdict is not NO_VERDICT else Reply()


def check_context(request: Request, event: Event, host: Capabilities, started: float) -> CheckContext:
    overrides = request.overrides
    if overrides.session_id:
        event = replace(event, session=overrides.session_id)
    folders = folders_of(request.env, overrides.state_dir)
    if host.resends_stop_reasons and REPLAY_STATE not in request.env:  # A replay does not keep the pauses.
        event = stop_prompts.mark_if_too_soon(event, Session(folders.state, event.session))
    root = overrides.project_dir or _project(request, event, host, folders)
    settings = load_settings(root, folders, overrides.config)
    seconds = allowed_seconds(event.type, sum(script.timeout for script in settings.config.results.transform))
    workspace = Workspace(root, request.env, folders, started + seconds)
    return CheckContext(with_real_targets(event, workspace), host, settings, workspace)


def _project(request: Request, event: Event, host: Capabilities, folders: Folders) -> Path:
    if declared := request.env.get(host.project_variable):
        return absolute(declared, event.cwd)
    if host.cwd_follows_calls and event.session:
        session = Session(folders.state, event.session)
        started_in = session.start_folder()
        # A subagent's prompt comes under its parent's session, so only a start may change the folder.
        if event.type is EventType.SESSION_START or (event.type is EventType.PROMPT and not started_in):
            session.save_start_folder(event.cwd)
        elif started_in:
            return project_of_session(started_in, event.cwd, folders.home)
    return find_project_root(event.cwd, folders.home)


def run_checks(ctx: CheckContext, checks: Mapping[EventType, tuple[Check, ...]] = CHECKS) -> Verdict:
    with alarm(ctx.workspace.deadline - time.monotonic(), raise_deadline_exceeded):
        verdicts = {check: _run(check, ctx) for check in checks[ctx.event.type] if check.applies(ctx)}
    exempt = [verdicts.pop(check) for check in list(verdicts) if not check.observable and ctx.config.observe]
    return combine([_soften(combine(verdicts.values()), ctx), *exempt])


def _soften(verdict: Verdict, ctx: CheckContext) -> Verdict:
    if verdict is NO_VERDICT or not (verdict.decision or ctx.config.observe):
        return verdict
    from hookwright.engine.enforcement import soften

    return soften(verdict, ctx)


def _run(check: Check, ctx: CheckContext) -> Verdict:
    verdict = attempt(partial(check.run, ctx), ctx.workspace.deadline)
    return failures.check_failed(check, verdict, ctx) if isinstance(verdict, Fault) else verdict


def _apply_allowances(verdict: Verdict, ctx: CheckContext) -> Verdict:
    """Take in what the user allows, now or earlier. If that fails, nothing is allowed."""
    event = ctx.event
    text = str(event.call.input) if event.call and event.type is EventType.BEFORE_TOOL else ""
    if "hookwright allow" in (event.prompt if event.type is EventType.PROMPT else text):
        from hookwright.engine import typed_allow

        if not isinstance(typed := attempt(partial(typed_allow.check, ctx)), Fault):
            verdict = combine([verdict, typed])
    if not verdict.decision:
        return verdict
    from hookwright.engine.exceptions import apply_exceptions

    rest = attempt(partial(apply_exceptions, verdict, ctx))
    return verdict if isinstance(rest, Fault) else rest


def _finalize(verdict: Verdict, ctx: CheckContext, started: float) -> Verdict:
    """Adapt the verdict to the host, log it and save its facts."""
    event, workspace = ctx.event, ctx.workspace
    verdict = _apply_allowances(verdict, ctx)
    if verdict.decision and ctx.settings.policies:
        from hookwright.engine.enforcement import forbid_overrides

        verdict = forbid_overrides(verdict, ctx)
    verdict, refusal = degrade(verdict, event), None
    if event.type is EventType.BEFORE_TOOL:
        from hookwright.engine.marker_guard import guard_markers

        verdict = guard_markers(verdict, ctx)
    if verdict.decision:
        from hookwright.engine.refusals import add_override_code

        verdict, refusal = add_override_code(verdict, ctx)
    if verdict.decision is Decision.DENY:  # These concern a call that will not run.
        verdict = replace(verdict, rewritten_input=None, context=())
    if verdict.observed or verdict.rules or verdict.context or verdict.notices or verdict.rework or ctx.config.debug:
        from hookwright.engine.decision_log import log_verdict

        attempt(partial(log_verdict, verdict, refusal, ctx, time.monotonic() - started))
    verdict = deliver_or_queue(verdict, ctx)
    answers = attempt(lambda: tuple(track_questions(verdict, refusal.code if refusal else "", ctx)))
    ctx.session.remember(verdict.remember if isinstance(answers, Fault) else (*verdict.remember, *answers))
    record_call(workspace.folders.state, event.host, workspace.root)
    return verdict
