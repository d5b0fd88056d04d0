"""Asks for confirmation before a call sends data to, or runs code from, an address that only external content named."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from hookwright.checks.context import CheckContext
from hookwright.checks.messages import display_name
from hookwright.checks.provenance.propagation import copies_of
from hookwright.checks.provenance.sinks import Violation, may_merge, remote_key, resolved_effects
from hookwright.checks.provenance.state import ExternalRead, FirstExternalRead, Merged, TaintState
from hookwright.detect.destinations import Destination, carried_by, destination_of
from hookwright.detect.effects import Contacts, Pushes, RunsLocalCode, RunsRemoteCode, Sends, Writes
from hookwright.model.action import McpCall
from hookwright.model.resource import HOLE, Resource
from hookwright.model.verdict import NO_VERDICT, Decision, Objection, Verdict, stop
from hookwright.rules.destinations import destination_data
from hookwright.system.paths import exists, is_inside, native_path, real
from hookwright.workspace.downloads import Downloaded

_TAINTED = "Neither the user nor the committed project has named it, so ask the user before you use it."
FETCHING_WORDS = frozenset(
    {"add", "create", "dlx", "download", "exec", "get", "i", "init", "install", "require", "run", "sync", "x"}
    | {"bunx", "npx", "pnpx", "uvx"}
)
"""A command that has none of these fetches no package."""


def check(ctx: CheckContext) -> Verdict:
    if not (found := [*_violations(ctx, TaintState(ctx)), *_violations_by_name(ctx)]):
        return NO_VERDICT
    from hookwright.rules.checks import check_rule

    return stop(Objection(check_rule(v.rule), Decision.ASK, f"{v.rule}: {v.reason}", (v.target,)) for v in found)


def _violations_by_name(ctx: CheckContext) -> Iterator[Violation]:
    """Packages, payees, passwords and users have names but no address."""
    if any(not FETCHING_WORDS.isdisjoint(c.words) for c in ctx.analysis.commands if c.words[0] != "git"):
        from hookwright.checks.provenance import packages

        yield from packages.violations(ctx)
    for call in ctx.event.actions(McpCall):
        from hookwright.checks.provenance import handovers

        yield from handovers.violations(call, ctx)


def _violations(ctx: CheckContext, state: TaintState) -> Iterator[Violation]:
    """Yield all that the call does which the user has not yet approved."""
    effects, analysis = list(resolved_effects(ctx)), ctx.analysis
    if (analysis.commands or analysis.inline_code) and (first := ctx.session.recall(FirstExternalRead)):
        from hookwright.checks.provenance.heuristics import guessed_sinks

        effects += list(guessed_sinks(effects, ctx, first[0].at))
        if may_merge(ctx) or ctx.session.recall(Merged):
            yield from _check_merges(ctx, state)
    for effect in dict.fromkeys(effects):
        match effect:
            case Sends() | RunsRemoteCode() | Contacts():
                yield from _check_address(effect, state)
            case RunsLocalCode():
                yield from _check_download(native_path(effect.path), ctx, state)
            case Pushes():
                yield from _check_remote(remote_key(effect), state)
    guessed = (
        [native_path(write.target.path) for write in analysis.effects_of(Writes)] if ctx.event.actions(McpCall) else []
    )
    for path in (*analysis.changed_paths, *guessed):
        yield from _check_instruction_file(path, ctx, state)


def _check_address(effect: Sends | RunsRemoteCode | Contacts, state: TaintState) -> Iterator[Violation]:
    destination = destination_of(effect.destination)
    if destination is None:
        if isinstance(effect, Sends) and state.suspect:
            yield _send_after_injection("an unknown address", Resource("host", HOLE), state)
        return
    if destination.is_own_repository:
        return
    if destination.is_registry and not isinstance(effect, Sends):
        return
    keys = state.keys_of(destination)
    if destination.is_loopback or state.is_user_approved(keys):
        return
    if isinstance(effect, Contacts) and not _carries_data(destination, state):
        return
    name, own_key = display_name(destination.key), state.fingerprints([destination.key])
    target = Resource("host", destination.key)
    rule, does = ("run", "runs code from") if isinstance(effect, RunsRemoteCode) else ("send", "sends local data to")
    seen = None if state.was_used_first(*own_key) else state.first_seen(keys)
    # A poisoned file of the project's own does not vouch for the address in it.
    if seen and (seen.suspect or not state.is_in_project(destination)):
        reason = f"This call {does} {name}. That address first appeared in {seen}. {_TAINTED}"
        yield Violation(f"provenance/{rule}", target, reason)
    elif state.suspect and rule == "send":
        yield _send_after_injection(name, target, state)


def _carries_data(destination: Destination, state: TaintState) -> bool:
    """Following a link is allowed. Filling in its blanks, or adding data that no result gave, is sending."""
    filled = [f"{destination.host}?{name}=" for name in re.findall(r"[?&]([\w.-]+)=[^&]", destination.rest)]
    values = state.fingerprints(carried_by(destination))
    return bool(state.first_seen(state.fingerprints(filled))) or not all(state.first_seen([v]) for v in values)


def _send_after_injection(name: str, target: Resource, state: TaintState) -> Violation:
    return _after_injection(f"sends local data to {name}, which the user has not named", target, state.suspect)


def _after_injection(action: str, target: Resource, flagged: ExternalRead | None) -> Violation:
    reason = f"This call {action}, and {flagged} was flagged as an injection. Ask the user first."
    return Violation("provenance/after-injection", target, reason)


def _check_remote(remote: str, state: TaintState) -> Iterator[Violation]:
    """For a remote that git's config does not show, as when the repository is in a container."""
    added = state.remote_added(remote)
    if added and not state.is_user_approved(added.keys):
        reason = f"This call pushes to a remote whose address first appeared in {state.first_seen(added.keys)}."
        yield Violation(
            "provenance/send", Resource("repository", remote, f"address {added.keys[0]}"), f"{reason} {_TAINTED}"
        )


def _check_merges(ctx: CheckContext, state: TaintState) -> Iterator[Violation]:
    from hookwright.checks.provenance.merges import merges_run

    for tree, merge in merges_run(ctx, state):
        if not state.is_user_approved(merge.keys):
            reason = (
                "This call runs code of a work tree that holds commits from an address that first appeared in "
                f"{state.first_seen(merge.keys)}. {_TAINTED}"
            )
            yield Violation("provenance/run", Resource("repository", str(tree), f"address {merge.keys[0]}"), reason)


def _check_download(path: Path, ctx: CheckContext, state: TaintState) -> Iterator[Violation]:
    download = ctx.analysis.downloads.at(path) or next(_copied_by_this_call(path, ctx), None)
    if download is None or download.by_project or state.is_user_approved(download.keys):
        return
    reason = (
        f"This call runs {display_name(ctx.workspace.name_of(path))}. An earlier call downloaded it from an address "
        f"that first appeared in {state.first_seen(download.keys)}. {_TAINTED}"
    )
    yield Violation("provenance/run", Resource("path", str(path), f"download {download.keys[0]}"), reason)


def _copied_by_this_call(path: Path, ctx: CheckContext) -> Iterator[Downloaded]:
    """An archive may put files anywhere, so a file that is not there yet is taken to come from it."""
    for source, places in copies_of(ctx):
        download = ctx.analysis.downloads.at(source)
        if download and (not exists(path) or any(is_inside(path, p) for p in places)):
            yield download


def _check_instruction_file(path: Path, ctx: CheckContext, state: TaintState) -> Iterator[Violation]:
    names = f"{path.as_posix()}/ {real(path).as_posix()}/".lower()
    instructs = any(f"/{name}/" in names for name in destination_data().names.instructing_files)
    if instructs and state.injected:
        name = display_name(ctx.workspace.name_of(path))
        yield _after_injection(
            f"changes {name}, which instructs later runs", Resource("path", str(real(path))), state.injected
        )
