"""Credentials that only the command gives away: it names the value that it prints, or encodes it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from hookwright.analysis import CallAnalysis
from hookwright.detect import paths, secrets
from hookwright.detect.effects import HOLE, Command, DataSource, SourceKind
from hookwright.detect.secrets.known import SECRET_WORD
from hookwright.detect.secrets.names import NameKind, classify_name
from hookwright.detect.secrets.source import ScanText
from hookwright.detect.secrets.words import word_list
from hookwright.model.action import Run
from hookwright.model.finding import Finding
from hookwright.system.files import read_text
from hookwright.system.paths import absolute, native_path, to_portable
from hookwright.workspace.env_files import MAX_FILE_BYTES

ENCODED_TEXT = r"[A-Za-z0-9+/]{12}|\b[0-9a-f]{2,6}(?: +[0-9a-f]{2,6}){4}|(?m:^\d{7}(?: +\S{1,3}){4})|(?m:^begin \d{3} )"
"""What an encoder prints, as opposed to an error or a count."""

_MAX_LINES = 40
_MAX_NEW_WORDS = 3
_ECHOES = ("echo", "printf", "print", "printenv")
_GETTERS = ("auth token", "config get", "config --get")
_VARIABLES = (SourceKind.VARIABLE, SourceKind.UNSET)
_LOOKUP = r"""(?:environ(?:\.get)?|getenv|env|ENV(?:\.fetch)?)[.\[({]["']?(\w+)"""
_ASKS_FOR_METADATA = r"\.metadata\b|^(?:\w*Id|id|ARN|name)$"
_LISTS_NAMES = r"\b(?:secretsmanager (?:list|describe)-secret|gcloud secrets list|keyvault secret list)"
"""Elsewhere a list of secrets may hold their values, as `az staticwebapp secrets list` does."""
_DECODES = r"-[dDr]\w?|--decode"
_ENCODING_CALL = r"b64encode|hexlify|\.hex\(\)|btoa\(|toString\(.(?:base64|hex)|encode64|base64_encode"


def named_values_in(text: str, analysis: CallAnalysis) -> list[Finding]:
    """Find the values in a short output that stand alone, or among words that the command itself spells out."""
    line = "\n".join(run.command for run in analysis.event.actions(Run))
    if not text or text.count("\n") > _MAX_LINES or not re.search(SECRET_WORD, line):
        return []
    echoed, fetched = _kinds(_echoed_names(analysis)), _kinds(_fetched_names(analysis))
    if not (echoed or fetched):
        return []
    from hookwright.rules.checks import check_rule

    literals, rule = set(re.findall(r"\w+", line)), check_rule("secrets/printed-value")
    return [
        Finding(rule, start, end, identity=text[start:end])
        for start, end in _new_words(text, literals, _MAX_NEW_WORDS if echoed else 0)
        if any(_is_secret(text[start:end], kind, alone=text.strip() == text[start:end]) for kind in echoed | fetched)
    ]


def _kinds(names: Iterator[str]) -> set[NameKind]:
    return set(filter(None, map(classify_name, names)))


def _echoed_names(analysis: CallAnalysis) -> Iterator[str]:
    """A program that is merely given a variable, as `curl` is a token, does not print it."""
    echoes = (command.words for command in analysis.commands if command.words[0] in _ECHOES)
    sources = [source for source in analysis.output_sources if source.kind in _VARIABLES]
    if any(words[0] == "printenv" or HOLE in "".join(words) for words in echoes) or _only_echoes(analysis):
        yield from (source.name for source in sources)
    for code in analysis.inline_code:
        printed = re.findall(r"(?:print|puts|log|echo|write)\b[^\n;]*", code.text)
        yield from re.findall(_LOOKUP, "\n".join(printed))


def _only_echoes(analysis: CallAnalysis) -> bool:
    """A variable that we take for unset may be set in the agent's shell."""
    unset = any(source.kind is SourceKind.UNSET for source in analysis.output_sources)
    return unset and any(command.words[0] in _ECHOES for command in analysis.commands)


def _fetched_names(analysis: CallAnalysis) -> Iterator[str]:
    cuts_off_name = any(c.words[0] in ("cut", "awk") and "=" in "".join(c.words) for c in analysis.commands)
    for command in analysis.commands:
        prints = _prints_value(command) or (cuts_off_name and command.words[0] in ("grep", "rg"))
        if prints and not _only_feeds_request(command, analysis):
            line = " ".join(command.words)
            names = re.findall(r"[A-Za-z]\w*", line)
            if not (re.search(_ASKS_FOR_METADATA, command.words[-1]) or re.search(_LISTS_NAMES, line)):
                yield from (*names, *map("_".join, pairwise(names)))


def _only_feeds_request(command: Command, analysis: CallAnalysis) -> bool:
    """Whether the output is a server's response, to which this command gave at most a token for the request."""
    sources = analysis.output_sources
    others = [source for source in sources if source.kind is not SourceKind.DOWNLOAD]
    # Any program but a filter of the response may print the token.
    filters = {" ".join(c.words[:3]) for c in analysis.commands if c.fed} - {" ".join(command.words[:3])}
    return len(others) < len(sources) and all(
        s.kind is SourceKind.OUTPUT and s.name.startswith(tuple(filters)) for s in others
    )


def _prints_value(command: Command) -> bool:
    words = command.words
    return words[0] in word_list("value_printers") or any(" ".join(pair) in _GETTERS for pair in pairwise(words[1:]))


def _new_words(text: str, literals: set[str], most: int) -> Iterator[tuple[int, int]]:
    for line in re.finditer(r"[^\r\n]+", text):
        words = list(re.finditer(r"\S+", line[0]))
        new = [word for word in words if not literals.issuperset(re.findall(r"\w+", word[0]))]
        for word in new if len(words) == 1 or len(new) <= most else ():
            start, end = _value_in(word[0], literals)
            yield line.start() + word.start() + start, line.start() + word.start() + end


def _value_in(word: str, literals: set[str]) -> tuple[int, int]:
    """Leave out a label that the command printed, and quotes."""
    label = re.match(r"(\w+)[=:]", word)
    start = label.end() if label and label[1] in literals else 0
    quoted = re.fullmatch(r"""["'\[<](.+)["'\]>],?""", word[start:])
    return (start + quoted.start(1), start + quoted.end(1)) if quoted else (start, len(word))


def _is_secret(value: str, kind: NameKind, *, alone: bool) -> bool:
    from hookwright.detect.secrets.allowlist import decode_base64
    from hookwright.detect.secrets.values import is_secret_value, is_stated_credential

    if alone and kind is NameKind.PASSWORD and value.lower() not in word_list("status_words"):
        return is_stated_credential(value, ScanText(b"", ""))
    return any(is_secret_value(form, kind) for form in (value, (decode_base64(value) or "").strip()))


def encodes_credential(analysis: CallAnalysis) -> bool:
    """Whether the output is a credential file or a secret variable, encoded so that no rule would recognise it."""
    encoders = [command for command in analysis.commands if _encodes(command)]
    in_code = any(re.search(_ENCODING_CALL, code.text) for code in analysis.inline_code)
    if not (encoders or in_code) or any(source.kind is SourceKind.DOWNLOAD for source in analysis.output_sources):
        return False
    takes_any = in_code or any(command.fed for command in encoders)
    named = {
        to_portable(absolute(word, analysis.cwd_of(command))) for command in encoders for word in command.words[1:]
    }
    sources = (source for source in analysis.output_sources if takes_any or source.name in named)
    return any(_is_credential(source, analysis) for source in sources)


def _encodes(command: Command) -> bool:
    program, *arguments = command.words
    if program not in word_list("encoders") or (program == "openssl" and arguments[:1] not in (["base64"], ["enc"])):
        return False
    return program in ("od", "hexdump", "hd") or not any(re.fullmatch(_DECODES, word) for word in arguments)


def _is_credential(source: DataSource, analysis: CallAnalysis) -> bool:
    if source.kind is not SourceKind.FILE:
        return source.kind is SourceKind.CREDENTIALS or (source.kind in _VARIABLES and bool(classify_name(source.name)))
    home = to_portable(analysis.workspace.folders.home)
    by_name = paths.is_credential(source.name, home) or secrets.is_login_file(source.name)
    if (text := read_text(native_path(source.name), MAX_FILE_BYTES)) is None:
        return by_name
    name = analysis.workspace.name_of(native_path(source.name))
    return (by_name or paths.is_config(name)) and bool(secrets.find(text, name))
