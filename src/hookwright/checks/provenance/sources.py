"""Records who named each address: external content taints it, and the user approves it. Never replies."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from hookwright.analysis.origin import OriginKind, search_hits
from hookwright.checks.context import CheckContext
from hookwright.checks.messages import display_name
from hookwright.checks.provenance.propagation import copies_of
from hookwright.checks.provenance.sinks import may_merge, remote_key, resolved_effects
from hookwright.checks.provenance.state import (
    ExternalRead,
    FirstExternalRead,
    NamedByUser,
    Pending,
    RemoteAdded,
    StartingCommit,
    TaintState,
    UsedFirst,
)
from hookwright.checks.results import Suspicion, suspicion_of
from hookwright.detect.destinations import (
    blanks_in,
    data_in,
    destination_of,
    destinations_in,
    named_in_prompt,
    repositories_in,
    undisguised,
    words_of,
)
from hookwright.detect.effects import AddsRemote, Effect, RunsRemoteCode, Saves, Sends
from hookwright.detect.paths import is_dependency
from hookwright.model.action import McpCall
from hookwright.model.event import EventType, Result, ToolCall
from hookwright.model.verdict import NO_VERDICT, Fact, Verdict
from hookwright.results.secrets import redact_secrets
from hookwright.system.paths import native_path
from hookwright.system.posix import file_clock
from hookwright.workspace.command_times import CommandStarted
from hookwright.workspace.downloads import Downloaded
from hookwright.workspace.git import GitError

MAX_ADDRESSES_PER_RESULT = 10_000
_MAX_IDS_PER_RESULT = 2_000
_LOG_HINTS = ("log", "journalctl", "sentry", "stern", ".eml", ".mbox")
_REPOSITORY_IN_API_CALL = r'''^/?repos/([\w-]+)/([\w.-]+)|\bowner: *"([\w-]+)",?\s*name: *"([\w.-]+)"'''


def check(ctx: CheckContext) -> Verdict:
    event, state = ctx.event, TaintState(ctx)
    if event.call and event.result:
        facts = _after_call(event.call, event.result, ctx, state)
    elif event.type is EventType.PROMPT:
        facts = _at_prompt(ctx, state)
    else:
        facts = _at_start(ctx, state)
    remember = tuple(facts)
    return Verdict(remember=remember) if remember else NO_VERDICT


def _at_start(ctx: CheckContext, state: TaintState) -> Iterator[Fact]:
    repository = ctx.workspace.repository
    if repository is None or ctx.session.recall(StartingCommit):
        return
    with suppress(GitError):
        yield StartingCommit(repository.head())
    addresses = (address for listed in repository.remotes.values() for address in listed)
    yield NamedByUser(state.fingerprints(found.key for found in map(destination_of, addresses) if found))


def _at_prompt(ctx: CheckContext, state: TaintState) -> Iterator[Fact]:
    event = ctx.event
    if event.generated:
        yield from taint("a message from a background task", event.prompt, state, Suspicion.NONE)
        return
    from hookwright.checks.provenance.mentions import in_prompt

    yield from in_prompt(event.prompt, ctx)
    if keys := named_in_prompt(event.prompt):
        yield NamedByUser(state.fingerprints(keys))


def _after_call(call: ToolCall, result: Result, ctx: CheckContext, state: TaintState) -> Iterator[Fact]:
    origin = ctx.analysis.origin
    if not result.failed:
        yield from (NamedByUser(fact.keys) for fact in ctx.session.recall(Pending) if fact.call == call.id)
    # A host that cannot ask may report a refused call as one that failed.
    if (ctx.host.asks or not result.failed) and origin.kind is not OriginKind.UNKNOWN:
        effects = list(resolved_effects(ctx))
        yield from _used_first(effects, ctx, state)
        yield from (saved := list(_downloads_and_remotes(effects, ctx, state)))
        yield from _propagate_downloads(call, saved, ctx)
        if may_merge(ctx):
            from hookwright.checks.provenance.merges import fetches_and_merges

            yield from (fact for _, fact in fetches_and_merges(ctx, state))
    if call.changes_files:
        return
    label, text, suspicion = origin.label, "\n".join(result.texts), suspicion_of(ctx)
    if call.canonical_name == "AskUserQuestion" and not result.failed:
        yield from _named_in_answer(call, text, state)
    is_local = origin.kind in (OriginKind.PROJECT, OriginKind.LOCAL)
    if is_local and suspicion is Suspicion.WARNED:  # Its addresses are tainted, but no later call is suspect for it.
        suspicion = Suspicion.NONE
    elif is_local and not suspicion:
        quoted = (line for path, lines in search_hits(text).items() if is_dependency(path) for line in lines)
        label, text = "a dependency's file", "\n".join(quoted)
    if suspicion or not is_local or _may_show_log(ctx):
        from hookwright.checks.provenance.mentions import in_result

        yield from in_result(_source(call, origin.label, ctx), "\n".join(result.texts), ctx, suspect=bool(suspicion))
    if suspicion or "." in text or "/" in text:
        yield from taint(_source(call, label, ctx), text, state, suspicion)


def _source(call: ToolCall, label: str, ctx: CheckContext) -> str:
    source = f"the result of {call.name} ({label})" if label else f"the result of {call.name}"
    return display_name(redact_secrets(source, ctx.config))


def _may_show_log(ctx: CheckContext) -> bool:
    """A quick test that spares an ordinary result the exact one, in `writers`."""
    words = [word for command in ctx.analysis.commands if command.words[0] != "git" for word in command.words]
    names = " ".join([*words, *map(ctx.workspace.name_of, ctx.analysis.origin.files)]).lower()
    return any(hint in names for hint in _LOG_HINTS)


def _named_in_answer(call: ToolCall, result: str, state: TaintState) -> Iterator[Fact]:
    """The result repeats the agent's question and options. Any other address in it was typed by the user."""
    asked = {found.key for found in destinations_in(words_of(str(call.input)))}
    typed = (found for found in destinations_in(words_of(result)) if found.key not in asked)
    if keys := [key for found in typed for key in found.naming_keys]:
        yield NamedByUser(state.fingerprints(keys))


def _used_first(effects: list[Effect], ctx: CheckContext, state: TaintState) -> Iterator[Fact]:
    """Visiting a site does not count as use, but asking a forge about a repository does."""
    addresses = [effect.destination for effect in effects if isinstance(effect, Sends | RunsRemoteCode)]
    if calls := ctx.event.actions(McpCall):
        from hookwright.analysis.mcp import repository_of

        addresses += map(repository_of, calls)
    words = {word for command in ctx.analysis.commands if command.words[0] == "gh" for word in command.words}
    addresses += (f"github.com/{name}" for name in repositories_in(words))
    in_api_calls = (parts for word in words for parts in re.findall(_REPOSITORY_IN_API_CALL, word))
    addresses += ("/".join(["github.com", *filter(None, parts)]) for parts in in_api_calls)
    used = (found for found in map(destination_of, addresses) if found and not found.is_loopback)
    if keys := [found.key for found in used if not state.first_seen(state.keys_of(found))]:
        yield UsedFirst(state.fingerprints(keys))


def taint(source: str, text: str, state: TaintState, suspicion: Suspicion) -> Iterator[Fact]:
    words = words_of(text)
    keys = {
        key for found in destinations_in(words) for key in (found.key, str(found), found.service, *blanks_in(found))
    }
    if len(keys) > MAX_ADDRESSES_PER_RESULT:
        keys, suspicion = set(), Suspicion.CERTAIN
    keys.update(f"github.com/{name}" for name in sorted(repositories_in(words))[:_MAX_IDS_PER_RESULT])
    keys.update(data_in(undisguised(text))[:_MAX_IDS_PER_RESULT])
    fresh = [key for key in state.fingerprints(keys - {""}) if not state.first_seen([key])]
    suspect, only_warned = bool(suspicion), suspicion is Suspicion.WARNED
    if fresh or (suspect and not (state.suspect if only_warned else state.injected)):
        if not state.reads:
            yield FirstExternalRead(time.time())
        yield ExternalRead(source, time.time(), tuple(fresh), suspect, only_warned)


def _downloads_and_remotes(effects: list[Effect], ctx: CheckContext, state: TaintState) -> Iterator[Fact]:
    for effect in effects:
        if isinstance(effect, Saves | AddsRemote) and (found := destination_of(effect.destination)):
            if found.is_loopback or (isinstance(effect, Saves) and found.is_registry):
                continue
            keys = state.fingerprints(found.covering_keys)
            tainted = bool(state.tainted_keys(found))
            if isinstance(effect, Saves):
                yield Downloaded(keys, ctx.analysis.downloads.key_of(native_path(effect.path)), by_project=not tainted)
            elif tainted:
                yield RemoteAdded(keys, *state.fingerprints([remote_key(effect)]))


def _propagate_downloads(call: ToolCall, saved: list[Fact], ctx: CheckContext) -> Iterator[Fact]:
    downloads = ctx.analysis.downloads
    downloads.known.extend(fact for fact in saved if isinstance(fact, Downloaded))
    for source, places in copies_of(ctx):
        if download := downloads.at(source):
            yield from (replace(download, path=downloads.key_of(place), span=(0, 0)) for place in places)
            if starts := [fact.at for fact in ctx.session.recall(CommandStarted) if fact.call == call.id]:
                yield replace(download, path="", span=(starts[-1], file_clock()[0]))
