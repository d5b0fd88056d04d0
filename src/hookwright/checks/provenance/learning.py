"""Notes who named which address. It never speaks."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hookwright.checks.provenance.flows import Flow, flows_of, remotes_of
from hookwright.checks.provenance.gate import concerns
from hookwright.checks.provenance.memory import Downloaded, Memory, NamedByUser, ReadOutside, StartingCommit
from hookwright.checks.provenance.outside import commands_of, outside_source
from hookwright.checks.situation import Situation
from hookwright.checks.wording import shown
from hookwright.detect.destinations import blanks_in, destination_of, destinations_in, opaque_values, words_of
from hookwright.model.event import Moment, Result, ToolCall
from hookwright.model.verdict import SILENCE, Fact, Verdict
from hookwright.results.secrets import without_secrets
from hookwright.system.paths import absolute
from hookwright.system.posix import file_clock
from hookwright.workspace.authorship import CommandStarted
from hookwright.workspace.git import GitError

MAX_ADDRESSES_PER_RESULT = 10_000
_MAX_IDS_PER_RESULT = 2_000
_SPREADING_PROGRAMS = frozenset({"7z", "bsdtar", "cp", "gunzip", "install", "mv", "rsync", "tar", "unxz", "unzip"})


def check(situation: Situation) -> Verdict:
    event, memory = situation.event, Memory(situation)
    if event.call and event.result:
        facts = _after_call(event.call, event.result, situation, memory)
    elif event.moment is Moment.PROMPT:
        facts = _at_prompt(situation, memory)
    else:
        facts = _at_start(situation, memory)
    remember = tuple(facts)
    return Verdict(remember=remember) if remember else SILENCE


def _at_start(situation: Situation, memory: Memory) -> Iterator[Fact]:
    repository = situation.workspace.repository
    if repository is None or situation.session.recall(StartingCommit):
        return
    with suppress(GitError):
        yield StartingCommit(repository.run("rev-parse", "-q", "--verify", "HEAD", accept=(0, 1)).decode().strip())
    addresses = (address for listed in remotes_of(repository.root, situation).values() for address in listed)
    yield NamedByUser(memory.prints(found.key for found in map(destination_of, addresses) if found))


def _at_prompt(situation: Situation, memory: Memory) -> Iterator[Fact]:
    event = situation.event
    if event.generated:
        yield from _read("a message from a background task", event.prompt, memory, suspect=False)
    elif keys := memory.prints({found.key for found in destinations_in(words_of(event.prompt))}):
        yield NamedByUser(keys)


def _after_call(call: ToolCall, result: Result, situation: Situation, memory: Memory) -> Iterator[Fact]:
    flows = flows_of(situation)
    # A call that ran had the user's yes, or needed none. But Kimi reports a call that we refused as one that failed.
    if situation.host.asks or not result.failed:
        if keys := tuple(key for concern in concerns(flows, situation, memory) for key in concern.keys):
            yield NamedByUser(keys)
        yield from _downloads(call, flows, situation, memory)
    rules = situation.verdicts.get("results", SILENCE).rules
    suspect = any(rule.rpartition(" ")[2].startswith(("injection/", "hidden/")) for rule in rules)
    if call.changes_files or not (suspect or any("." in text for text in result.texts)):
        return
    origin = outside_source(situation, flows, memory)
    if suspect or origin is not None:
        source = f"the result of {call.name} ({origin})" if origin else f"the result of {call.name}"
        yield from _read(shown(without_secrets(source, situation.config)), "\n".join(result.texts), memory, suspect)


def _read(source: str, text: str, memory: Memory, suspect: bool) -> Iterator[Fact]:
    words = words_of(text)
    keys = {key for found in destinations_in(words) for key in (found.key, str(found), *blanks_in(found))}
    if len(keys) > MAX_ADDRESSES_PER_RESULT:
        keys, suspect = set(), True
    ids = sorted(opaque_values(" ".join(word for word in words if len(word) >= 20)))[:_MAX_IDS_PER_RESULT]
    fresh = set(memory.prints([*keys, *ids])).difference(*(reading.keys for reading in memory.readings))
    if fresh or (suspect and not memory.suspect):
        yield ReadOutside(source, time.time(), tuple(fresh), suspect)


def _downloads(call: ToolCall, flows: list[Flow], situation: Situation, memory: Memory) -> Iterator[Fact]:
    for flow in flows:
        if flow.kind == "save" and (found := destination_of(flow.address)) and not found.is_loopback:
            keys = memory.prints(found.covering_keys)
            by_project = memory.first_seen(keys) is None or memory.project_names(found)
            yield Downloaded(keys, memory.path_print(Path(flow.path)), by_project=by_project)
    spreading = [(words, cwd) for words, cwd in commands_of(situation) if words[0] in _SPREADING_PROGRAMS]
    paths = (absolute(word, cwd) for words, cwd in spreading for word in words[1:] if "\0" not in word)
    if origin := next(filter(None, map(memory.download_at, paths)), None):
        starts = [fact.at for fact in situation.session.recall(CommandStarted) if fact.call == call.id]
        if starts:
            yield Downloaded(origin.keys, span=(starts[-1], file_clock()[0]), by_project=origin.by_project)
