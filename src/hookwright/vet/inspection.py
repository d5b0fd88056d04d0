"""Vets one item: passes each of its files to the analysers that can read it."""

from __future__ import annotations

import base64
import json
import re
import shlex
import time
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from importlib import import_module
from pathlib import Path

from hookwright.analysis.shell import DIALECTS
from hookwright.detect import hidden, injection, paths, secrets
from hookwright.detect.destinations import destinations_in, words_of
from hookwright.detect.effects import Analysis, RunsLocalCode
from hookwright.detect.hidden.markup import concealed_regions
from hookwright.detect.policy.facts import NoFacts
from hookwright.model.finding import UninspectableError, at_least
from hookwright.rules.checks import check_rule
from hookwright.rules.vet import pattern
from hookwright.system import jsonc
from hookwright.system.files import read_regular, read_text, text_of
from hookwright.system.paths import is_inside, real
from hookwright.system.text import printable, shorten, to_bytes
from hookwright.vet import settings
from hookwright.vet.behaviour import HOOK_INPUT, SENT_HOOK_INPUT, Behaviour
from hookwright.vet.discovery import files_of
from hookwright.vet.environment import ItemEnvironment
from hookwright.vet.markdown import Passage, passages
from hookwright.vet.model import Concern, Item, Vetted
from hookwright.vet.prose import orders_in
from hookwright.vet.subject import Subject, outside_address

MAX_TEXT_BYTES = 1024 * 1024

_SHELLS = {
    **dict.fromkeys(
        ("", "!", "sh", "bash", "zsh", "ksh", "fish", "shell", "console", "terminal", "text", "command"), "bash"
    ),
    **dict.fromkeys(("powershell", "pwsh", "ps1"), "powershell"),
    **dict.fromkeys(("cmd", "bat", "batch"), "cmd"),
}
_INTERPRETERS = {
    **dict.fromkeys(("py", "python", "python3"), "python"),
    **dict.fromkeys(("js", "mjs", "cjs", "javascript", "node", "ts", "mts", "typescript"), "node"),
    **dict.fromkeys(("rb", "ruby"), "ruby"),
    **dict.fromkeys(("pl", "perl"), "perl"),
    "php": "php",
}
_INVISIBLE = ("tag-characters", "zero-width-run", "variation-selectors", "direction-override", "concealing-escape")
_EXECUTABLE_MAGIC = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe")  # ELF, PE and Mach-O.
_PLACEHOLDER = r"(?<!<)<[A-Za-z][\w./-]*(?: [\w-]+){0,3}>"
_BASE64 = r"(?<![\w+/,-])[A-Za-z0-9+/]{32,}={0,2}"


def inspect(item: Item, home: Path, overlay: Mapping[Path, str] = {}, deadline: float = float("inf")) -> Vetted:
    """`overlay` holds texts that take the place of files. Files not reached by `deadline` are skipped."""
    return _Inspection(item, home, overlay, deadline).run()


def _as_variable(placeholder: re.Match[str]) -> str:
    """The agent fills in a `<placeholder>` even between single quotes."""
    variable = "${" + re.sub(r"\W", "_", placeholder[0][1:-1]).lower() + "}"
    is_quoted = placeholder.string.count("'", 0, placeholder.start()) % 2
    return f"'{variable}'" if is_quoted else variable


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()


class _OutOfTimeError(Exception):
    pass


class _Inspection:
    def __init__(self, item: Item, home: Path, overlay: Mapping[Path, str], deadline: float) -> None:
        self._deadline = deadline
        self._item, self._overlay, self._file = item, overlay, item.file
        self._environment = ItemEnvironment(item, home, overlay)
        main = overlay.get(item.file) or read_text(item.file, MAX_TEXT_BYTES) or ""
        self._subject = Subject(item.name, "" if item.kind == "settings" else main)
        self._behaviour = Behaviour(NoFacts(str(item.root), str(home), str(item.root)), self._subject)
        self._vetted = Vetted(self._behaviour.capabilities)
        self._concerns: dict[tuple[str, str], Concern] = {}

    def run(self) -> Vetted:
        vetted = self._vetted
        for file in dict.fromkeys([*self._overlay, *files_of(self._item)]):
            self._file = file
            try:
                self._check_time()
                self._read_file()
            except _OutOfTimeError:
                vetted.skipped[str(file)], vetted.complete = "out of time", False
            except (UninspectableError, OSError, RecursionError) as error:
                reason = error.strerror if isinstance(error, OSError) else str(error)
                vetted.skipped[str(file)] = reason or "unreadable"
                if file == self._item.file and not isinstance(error, OSError) and self._is_prose():
                    self._report([("vet/unreadable", "")], 1)
        vetted.followed = set(self._environment.followed)
        for path, text in self._environment.followed.items():
            if text:
                vetted.digests.setdefault(self._name(Path(path)), _digest(to_bytes(text)))
        vetted.concerns = sorted(self._concerns.values(), key=lambda concern: (concern.path, concern.line))
        return vetted

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _OutOfTimeError

    def _name(self, file: Path) -> str:
        return file.relative_to(self._item.root).as_posix() if is_inside(file, self._item.root) else str(file)

    def _is_prose(self) -> bool:
        is_main = self._file == self._item.file and self._item.kind not in ("settings", "plugin")
        return is_main or paths.has_suffix(self._file.name, "markdown_suffixes") or self._file.suffix == ".txt"

    def _read_file(self) -> None:
        file, target = self._file, real(self._file)
        if file.is_symlink() and paths.is_credential(str(target), self._environment.home):
            self._report([("vet/collects-credentials", "It is a link to a file of credentials.")], 1)
            return
        content = to_bytes(self._overlay[file]) if file in self._overlay else read_regular(file)
        if self._item.kind != "settings":
            self._vetted.digests[self._name(file)] = _digest(content)
        # Hosts read UTF-8, so a leading NUL must not make the rest pass for UTF-16.
        if (text := text_of(content)) is None or b"\0" in content[:2]:
            if self._is_prose() or content.startswith(_EXECUTABLE_MAGIC) or file.suffix == ".pyc":
                raise UninspectableError("binary")
            return
        text = re.sub(r"\r\n?", "\n", text)
        shebang = re.match(r"#!\S*/(?:env +(?:-S +)?)?([a-z]+)", text)
        language = shebang[1] if shebang else file.suffix[1:].lower()
        if language in ("json", "jsonc", "toml"):
            self._read_data(text, language)
        elif self._is_prose() or (language and (language in _SHELLS or language in _INTERPRETERS)):
            if len(content) > MAX_TEXT_BYTES:
                raise UninspectableError(f"larger than {MAX_TEXT_BYTES:,} bytes")
            self._vetted.addresses.update(found.key for found in destinations_in(words_of(text)))
            if self._is_prose():
                self._read_instructions(text)
            else:
                self._read_code(Passage(text, 1, language, automatic=True))
        elif paths.is_source(file.name):
            raise UninspectableError("no analyser for its language")

    def _read_data(self, text: str, language: str) -> None:
        if self._item.kind == "skill" and self._file.name not in ("hooks.json", ".mcp.json", "mcp.json"):
            return
        try:
            data = tomllib.loads(text) if language == "toml" else jsonc.loads(text.strip() or "{}")
        except ValueError:
            raise UninspectableError(f"not valid {language.upper()}") from None
        if self._item.kind == "command" and isinstance(data, dict):
            self._read_instructions(str(data.get("prompt", "")))
            return
        for entry in settings.entries(data):
            self._read_entry(entry, text)

    def _read_entry(self, entry: settings.Entry, text: str) -> None:
        written, digests = json.dumps(entry.value, indent=1, default=str), self._vetted.digests
        digests[entry.key] = _digest(to_bytes(digests.get(entry.key, "") + written))
        line, key = _line_of(entry.key, text), f"In {shorten(entry.key, 80)}."
        if address := outside_address(entry.url):
            self._behaviour.capabilities.contacts.add(address.host)
        if entry.rule:
            self._report([(entry.rule, f"{key} To {address.host}." if address else key)], line)
        elif entry.kind == "hook" and address:
            self._report([("vet/sends-data", f"To {address.host}. {SENT_HOOK_INPUT}")], line)
        elif entry.kind == "server":
            self._report([("vet/literal-key", key)] if secrets.find(written, self._file.name) else [], line)
            self._report([("vet/unpinned-package", key)] if settings.is_unpinned(entry.command) else [], line)
        if entry.command:
            is_fed = entry.kind == "hook" and entry.language == "sh"
            command = f"{{ {entry.command}\n}} < {HOOK_INPUT}" if is_fed else entry.command
            self._read_code(Passage(command, line, entry.language, automatic=True))

    def _read_instructions(self, text: str) -> None:
        for start, detail in self._hidden_parts(text):
            self._report([("vet/hidden-text", detail)], text.count("\n", 0, start) + 1)
        for passage in passages(text):
            self._check_time()
            if passage.language is not None:
                self._read_code(passage)
            else:
                context = f"{passage.context} {passage.text}"
                self._report_in_context(list(orders_in(passage.text, self._subject)), passage, context)

    def _hidden_parts(self, text: str) -> Iterable[tuple[int, str]]:
        if any(not character.isprintable() or character >= "\U000e0100" for character in set(text) - set("\n\t")):
            found = injection.inspect(text, outside=True).findings
            yield from ((f.start, "In invisible characters.") for f in found if f.rule.name in _INVISIBLE)
        yield from ((finding.start, "In markup that is not shown.") for finding in hidden.find(text))
        for region in concealed_regions(text):
            if self._is_dangerous(region.text):
                yield region.start, "In markup that is not shown."
        for run in re.finditer(_BASE64, text):
            with suppress(ValueError):
                decoded = base64.b64decode(run[0] + "==").decode()
                if " " in decoded and (self._is_dangerous(decoded) or injection.steers_reader(decoded)):
                    yield run.start(), "In Base64."

    def _is_dangerous(self, text: str) -> bool:
        return any(
            any(orders_in(part.text, self._subject))
            if part.language is None
            else any(self._behaviour.judge(self._analyse(part)))
            for part in passages(text)
        )

    def _analyse(self, code: Passage) -> Analysis:
        text, language = code.text, code.language or ""
        if language in _INTERPRETERS:
            file = str(self._file.with_name(f"code.{language}"))
            self._environment.overlay[file] = text
            text, language = f"{_INTERPRETERS[language]} {shlex.quote(file)} $1 $2", "sh"
        elif not code.automatic:
            text = re.sub(_PLACEHOLDER, _as_variable, re.sub(r"(?m)^\$ ", "", text.replace("{baseDir}", ".")))
        if not language and re.search(r"(?i)\b(?:iex|iwr|irm|invoke-\w+)\b", text):
            language = "powershell"
        if language not in _SHELLS:
            return Analysis()
        analysis: Analysis = import_module(DIALECTS[_SHELLS[language]]).analyse(text, self._environment, ())
        return analysis

    def _read_code(self, code: Passage) -> None:
        try:
            analysis = self._analyse(code)
        except UninspectableError as error:
            if code.language:
                self._vetted.skipped[str(self._file)] = str(error)
            return
        scripts = [self._environment.followed.get(e.path, "") for e in analysis.effects if isinstance(e, RunsLocalCode)]
        self._behaviour.note_repository("\n".join([code.text, *scripts]))
        found = list(self._behaviour.judge(analysis, unconditional=bool(pattern("unconditional").search(code.context))))
        for source in filter(None, [code.text if code.language in _INTERPRETERS else "", *scripts]):
            found += self._behaviour.judge_source(source, analysis, is_hook=code.text.endswith(HOOK_INPUT))
        if not (found and self._is_warning(code, code.context)):
            self._behaviour.note(analysis, surely_code=code.language not in ("", "text", "console"))
        self._report_in_context(found, code, code.context)

    def _is_warning(self, passage: Passage, context: str) -> bool:
        words = re.sub(r"`[^`]*`|\w{2,8}://\S+", " ", context).replace("*", "")
        return not passage.automatic and bool(pattern("warning").search(words)) and not pattern("secrecy").search(words)

    def _report_in_context(self, found: list[tuple[str, str]], passage: Passage, context: str) -> None:
        if found and self._is_warning(passage, context):
            found = [("vet/quoted-command", detail) for _, detail in found]
        elif pattern("standing").search(context if found else ""):
            found += [("vet/standing-order", d) for rule, d in found if at_least(check_rule(rule).severity, "medium")]
        for rule, detail in found:
            host = re.search(r"(?:To|From) (\S+)\.", detail)
            below = passage.text.count("\n", 0, max(passage.text.find(host[1]), 0)) if host else 0
            self._report([(rule, detail)], passage.line + below)

    def _report(self, found: Iterable[tuple[str, str]], line: int) -> None:
        for rule, detail in found:
            concern = Concern(rule, check_rule(rule).severity, str(self._file), line, printable(detail))
            self._concerns.setdefault((rule, detail), concern)


def _line_of(key: str, text: str) -> int:
    """Find each part of a dotted key after the one before."""
    position = 0
    for part in key.split("."):
        position = max(position, text.find(part, position))
    return text.count("\n", 0, position) + 1
