"""Finds, by their look, the addresses that code sends to and that build files install from.

The shell analyser follows what it can. This is for the languages, libraries and files that it does not know.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from hookwright.checks.changes import file_changes
from hookwright.checks.provenance.flows import Flow, commands_of
from hookwright.checks.situation import Situation
from hookwright.detect.destinations import destinations_in, words_of
from hookwright.model.limits import MEGABYTE
from hookwright.rules.destinations import world
from hookwright.system.files import read_text
from hookwright.system.paths import absolute
from hookwright.workspace.authorship import status_of

MAX_SCRIPT_BYTES = MEGABYTE // 4

_CLOCK_LAG_SECONDS = 2
_COMMENT = r"(?m)(?:^|\s)(?:#|//) .*|^[ \t]*\*.*"
_SENDS = (
    r"(?i)\.(?:post|postform|post_form|postasync|put|patch|send(?:all|mail|_message|beacon)?|stor\w+|upload\w*)\s*\("
    r"|[\"'](?:POST|PUT|PATCH)[\"']|-Method\s+P(?:ost|ut)|MethodP(?:ost|ut)|CURLOPT_POST"
)
_SENDING_COMMAND = (
    r"\b(?:curl|wget)\b.{0,500}\s(?:-[a-zA-Z]{0,4}[dFT]\b|--(?:data|form|json|upload|post))|-Method\s+P(?:ost|ut)"
)
_OPERAND = r"[(=,]\s*f?[\"'`]([^\"'`\s]{4,500})[\"'`]"
"""A text that is passed or assigned, and not one that is a field of the data."""
_OPENED_HOST = r"(?i)(?:connect(?:ion)?|smtp|ftp|_ssl|_tls|socket\.new)\(+\s*[\"']([\w.-]+)"
_PACKAGE_SOURCE = (
    r"(?i)git\+|github:|\.(?:whl|tgz|tar\.gz|zip)\b|registry|index[-_]url|find-links|/simple\b|\bgit\s*[=:]"
    r"|^\s*source\s|\|\s*(?:ba)?sh\b"
)


def written_flows(flows: list[Flow], situation: Situation, since: float) -> Iterator[Flow]:
    """`since` is when outside content was first read: an older file cannot hold an address from it."""
    codes = [flow.subject for flow in flows if flow.kind == "run-code"]
    files = [Path(flow.subject) for flow in flows if flow.kind == "run-file"]
    for (program, *words), cwd in commands_of(situation):
        files += [cwd / name for name, programs in world().build_files.items() if program in programs]
        if program in world().names.readers_of_code:
            codes += [word for word in words if " " in word]
            files += [absolute(word, cwd) for word in words if re.fullmatch(r"[\w./-]+\.\w+", word)]
    for file in dict.fromkeys(files):
        codes.append(text := _text_if_newer(file, since, situation))
        if file.name in world().build_files or file.suffix == ".txt":
            yield from (Flow("run", address) for address in _installed_from(text))
    yield from (Flow("send", address) for code in filter(None, codes) for address in _sent_to(code))


def _text_if_newer(file: Path, since: float, situation: Situation) -> str:
    if change := next((change for change in file_changes(situation) if change.path == file), None):
        return change.after[:MAX_SCRIPT_BYTES]
    status = status_of(file)
    return read_text(file, MAX_SCRIPT_BYTES) or "" if status and status.st_mtime >= since - _CLOCK_LAG_SECONDS else ""


def _sent_to(code: str) -> list[str]:
    code = re.sub(_COMMENT, "", code[:MAX_SCRIPT_BYTES])
    places = [line for line in code.splitlines() if re.search(_SENDING_COMMAND, line)]
    if re.search(_SENDS, code):
        places += [text for text in re.findall(_OPERAND, code) if "@" in text or "://" in text]
        places += re.findall(_OPENED_HOST, code)
    return _addresses(places)


def _installed_from(build_file: str) -> list[str]:
    lines = re.sub(_COMMENT, "", build_file).splitlines()
    return _addresses([line.replace("github:", "github.com/") for line in lines if re.search(_PACKAGE_SOURCE, line)])


def _addresses(texts: list[str]) -> list[str]:
    return [found.key for found in destinations_in(words_of("\n".join(texts)))]
