"""Guesses the sinks that the shell analyser cannot follow: in code, in build files and in unknown programs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from hookwright.checks.context import CheckContext
from hookwright.detect.destinations import destination_of
from hookwright.detect.effects import AddsRemote, Command, Contacts, Effect, RunsLocalCode, RunsRemoteCode, Saves, Sends
from hookwright.detect.paths import is_source, is_test_code
from hookwright.detect.syntax import Language, language_of
from hookwright.detect.test_runs import runs_tests
from hookwright.detect.transfers import fakes_network, installed_from, transfers_in
from hookwright.model.limits import MEGABYTE
from hookwright.rules.destinations import destination_data
from hookwright.system.paths import absolute, exists, native_path
from hookwright.workspace.downloads import text_if_changed_since
from hookwright.workspace.git import GitError

MAX_SCRIPT_BYTES = MEGABYTE

_ADDRESS = r"(?:[\w.-]+=)?(?:\w+:)?(\w[\w+]*://\S+|[\w.-]+\.\w+:\d+|[\w.+-]+@[\w-]+\.[a-z][\w.-]+(?::\S*)?)|//(\S+)"
_STATIC_FILE = r"://[^/]+/[^?]*\.(?:json|ya?ml|xml|xsd|html?|md|txt|csv|pdf|svg|png|jpe?g|mp[34])$"
_HOST_OPTION = r"-[hHn]|--?[\w-]*(?:host|server|url|endpoint|remote|broker)s?"
_OUTPUT_OPTION = r"-[oOd]|--?[\w-]*(?:out|dir|config|save)[\w-]*"


def guessed_sinks(effects: list[Effect], ctx: CheckContext, since: float) -> Iterator[Sends | RunsRemoteCode]:
    """`since` is when external content was first read: an older file cannot hold an address from it."""
    codes = [(code.text, language_of(code.suffix)) for code in ctx.analysis.inline_code]
    files = [native_path(run.path) for run in ctx.analysis.effects_of(RunsLocalCode)]
    runs_code = bool(codes or files)
    addresses = (
        e.destination for e in effects if isinstance(e, Contacts | Sends | RunsRemoteCode | Saves | AddsRemote)
    )
    known = {found.key for found in map(destination_of, addresses) if found}
    for command in ctx.analysis.commands:
        cwd = ctx.analysis.cwd_of(command)
        program, words = command.words[0].lower(), command.words
        files += [cwd / name for name, programs in destination_data().build_files.items() if program in programs]
        if program in destination_data().names.readers_of_code:
            codes += [(word, None) for word in words[1:] if " " in word or "(" in word]
            files += [absolute(word, cwd) for word in _files_among(words)]
        for sink in _client_sinks(command, cwd, runs_code=runs_code):
            if (found := destination_of(sink.destination)) and found.key not in known:
                yield sink
    codes += _agents_tests(since, ctx)
    for file in dict.fromkeys(files):
        if text := _text_if_newer(file, since, ctx):
            codes.append((text, language_of(file.name)))
        if file.name in destination_data().build_files or file.suffix == ".txt":
            yield from (RunsRemoteCode(address, "install") for address in installed_from(file.name, text))
    for text, language in codes:
        yield from transfers_in(text[:MAX_SCRIPT_BYTES], language)


def _agents_tests(since: float, ctx: CheckContext) -> Iterator[tuple[str, Language | None]]:
    """A test run executes the tests that the agent wrote. Those that fake the network reach no address."""
    if not any(runs_tests(command.words) for command in ctx.analysis.commands):
        return
    changed = [change.path for change in ctx.analysis.file_changes]
    with suppress(GitError):
        changed += ctx.authorship.agents_changes()
    named = (absolute(w, ctx.analysis.cwd_of(c)) for c in ctx.analysis.commands for w in _files_among(c.words))
    for file in dict.fromkeys([*changed, *named]):
        name = ctx.workspace.name_of(file)
        text = _text_if_newer(file, since, ctx) if is_source(name) else ""
        if text and is_test_code(name, text) and not fakes_network(text):
            yield text, language_of(file.name)


def _files_among(words: tuple[str, ...]) -> list[str]:
    names = (word.partition("::")[0] for word in words[1:])
    return [name for name in names if re.fullmatch(r"[\w./-]+\.\w+", name)]


def _text_if_newer(file: Path, since: float, ctx: CheckContext) -> str:
    if change := next((change for change in ctx.analysis.file_changes if change.path == file), None):
        return change.after
    return text_if_changed_since(file, since, MAX_SCRIPT_BYTES)


def _client_sinks(command: Command, cwd: Path, *, runs_code: bool) -> Iterator[Sends | RunsRemoteCode]:
    """Any program counts as a network client if it gets an address with a file, input or a verb like `upload`."""
    from hookwright.detect.shell.catalogue import is_known, program_name

    names, program = destination_data().names, program_name(command.words[0])
    is_analysed = is_known(program) and program not in names.script_runners | names.other_clients
    if runs_code or not is_analysed:
        yield from (Sends(value) for value in command.variables if "://" in value)
    if is_analysed and program not in names.task_runners:
        return
    words = command.words[program in names.script_runners :]
    addresses = [address for option, word in pairwise(words) if (address := _address_in(option, word))]
    verbs = {part for word in words for part in re.split(r"[\W_]+", word.partition("://")[0].lower())}
    files = (word for option, word in pairwise(words) if word and not re.fullmatch(_OUTPUT_OPTION, option))
    if not verbs.isdisjoint(names.sending_verbs):
        yield from (Sends(address) for address in addresses)
    elif is_analysed or not addresses:
        return
    elif not verbs.isdisjoint(names.running_verbs):
        yield from (RunsRemoteCode(address, "install") for address in addresses)
    elif command.fed or any(exists(cwd / file) for file in files):
        yield from (Sends(address) for address in addresses if not re.search(_STATIC_FILE, address))


def _address_in(option: str, word: str) -> str:
    if address := re.fullmatch(_ADDRESS, word.replace("github:", "https://github.com/")):
        return address[1] or address[2]
    return word if "." in word and re.fullmatch(_HOST_OPTION, option) else ""
