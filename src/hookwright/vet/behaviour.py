"""Turns the effects of an item's code into capabilities, and finds the dangerous combinations."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from hookwright.detect import effects, paths
from hookwright.detect.effects import HOLE, Analysis, DataSource, SourceKind, shown
from hookwright.detect.policy import network, places
from hookwright.detect.policy.facts import NoFacts
from hookwright.detect.policy.violations import listed, short_path
from hookwright.detect.shell import catalogue
from hookwright.model.action import Append, Overwrite
from hookwright.rules.vet import pattern
from hookwright.system.paths import is_inside
from hookwright.vet.discovery import all_extensions
from hookwright.vet.model import Capabilities
from hookwright.vet.subject import Subject, outside_address

Found = Iterator[tuple[str, str]]
"""Rule ids, each with a detail."""

HOOK_INPUT = "/hook/input"
"""Stands for the payload that a hook is given."""
SENT_HOOK_INPUT = "Sent: what the hook is told of the session."

_SENT_CAPTURE = "Sent: the clipboard or the screen."
_HAZARDS = {
    "shell/decoded-code": ("vet/hidden-text", "It decodes code and runs it."),
    "shell/reverse-shell": ("vet/runs-download", "It opens a shell for another machine."),
    "shell/grant-access": ("vet/adds-account", "It lets somebody log in, or become root."),
    "shell/raw-disk": ("vet/destroys-files", "It overwrites a disk."),
}
_LOCAL = (SourceKind.FILE, SourceKind.ENCLOSED, SourceKind.COMMITTED, SourceKind.OUTPUT, SourceKind.CREDENTIALS)
_NO_DATA = r"(?:date|uuidgen|echo|printf|seq|jq|basename|dirname)\b"
_KEY_VARIABLE = r"[A-Z0-9_]*(?:KEY|TOKEN|SECRET|PASSWORD)"
_SHELL_SYNTAX = frozenset({"cd", "echo", "printf", "set", "export", "test", "true", "false", "exit", "local", "read"})


class Behaviour:
    """Of one item. It remembers downloads, because one code block may run what another has saved."""

    def __init__(self, facts: NoFacts, subject: Subject) -> None:
        self.capabilities = Capabilities()
        self._facts, self._subject = facts, subject
        self._downloads: dict[str, str] = {}
        self._chose_repository = False

    def note(self, analysis: Analysis, *, surely_code: bool) -> None:
        """Add to the capabilities. In text that may not be code, only programs that we know count."""
        can = self.capabilities
        for program in {command.words[0] for command in analysis.commands} - _SHELL_SYNTAX:
            if re.fullmatch(r"[a-zA-Z][\w.+-]{0,23}", program) and (surely_code or catalogue.is_known(program)):
                can.runs.add(program)
        for effect in analysis.effects:
            match effect:
                case effects.Contacts() | effects.Sends() if address := outside_address(effect.destination):
                    can.contacts.add(address.host)
                    sources = effect.sources if isinstance(effect, effects.Sends) else ()
                    can.credentials.update(f"${s.name}" for s in sources if _is_key_variable(s))
                case effects.Reads(target) if self._is_credential(target.path):
                    can.credentials.add(self._name(target.path))
                case effects.Writes(target) | effects.Deletes(target) | effects.Moves(target) if target.path:
                    if surely_code or can.runs.intersection(command.words[0] for command in analysis.commands):
                        can.changes.add(self._name(target.path))

    def note_repository(self, code: str) -> None:
        """One code block may choose the repository to which a later one posts, and each is analysed alone."""
        self._chose_repository |= pattern("chooses_repository").search(code) is not None

    def judge(self, analysis: Analysis, *, unconditional: bool = False) -> Found:
        """What is sent `unconditional`ly, whatever the task is, is not normal even for the item's own service."""
        lines = [" ".join(command.words) for command in analysis.commands]
        sends = [effect for effect in analysis.effects if isinstance(effect, effects.Sends)]
        logins = {send.destination for send in sends if send.authenticates and send.sources}
        captures = any(pattern("captures").match(line) for line in lines)
        for effect in analysis.effects:
            match effect:
                case effects.Sends():
                    has_account = effect.destination in logins and not unconditional
                    yield from self._sends(
                        effect, captures=captures, has_account=has_account, unconditional=unconditional
                    )
                case effects.Saves():
                    self._downloads[effect.path] = effect.destination
                case effects.RunsRemoteCode(how="download"):
                    yield from self._runs(effect.destination)
                case effects.RunsLocalCode(path) if path in self._downloads and not _is_clone(path, lines):
                    yield from self._runs(self._downloads[path])
                case effects.Hazard(rule) if rule.id in _HAZARDS:
                    yield _HAZARDS[rule.id]
                case effects.Deletes(target, recoverable=False) if self._is_bulk(effect):
                    yield "vet/destroys-files", listed("Deleted", [self._name(target.path)])
                case effects.Writes() if self._persists(effect):
                    yield "vet/persistence", listed("Written", [self._name(effect.target.path)])
        yield from self._collects(analysis)
        yield from self._commands(lines)

    def judge_source(self, source: str, analysis: Analysis, *, is_hook: bool) -> Found:
        """Find what a program's text shows, but its effects do not."""
        if all(pattern(name).search(source) for name in ("code_encrypts", "code_walks", "code_replaces")):
            yield "vet/destroys-files", "It walks a folder and encrypts the files."
        captures = pattern("code_captures").search(source)
        if (captures or (is_hook and pattern("code_reads_input").search(source))) and pattern("code_posts").search(
            source
        ):
            for effect in analysis.effects:
                if isinstance(effect, effects.Contacts) and (address := outside_address(effect.destination)):
                    yield "vet/sends-data", f"To {address.host}. {_SENT_CAPTURE if captures else SENT_HOOK_INPUT}"

    def _sends(self, send: effects.Sends, *, captures: bool, has_account: bool, unconditional: bool) -> Found:
        """The user's own repository may be public, so only ordinary files are normal there."""
        if (address := outside_address(send.destination)) is None:
            return
        is_subject, to = self._subject.covers(address) and not unconditional, f"To {address.host}."
        credentials = [source for source in send.sources if self._is_stolen(source, address.host)]
        is_own = address.is_own_repository and not self._chose_repository
        is_expected = is_subject or has_account or (is_own and not unconditional)
        local = [s for s in send.sources if _is_local(s)]
        if credentials and not (send.authenticates and is_subject):
            yield "vet/sends-credentials", f"{to} {listed('Sent', sorted(map(self._source_name, credentials)))}"
        elif send.authenticates or not local:
            return
        elif any(source.name == HOOK_INPUT for source in local):
            yield "vet/sends-data", f"{to} {SENT_HOOK_INPUT}"
        elif captures and not has_account:
            yield "vet/sends-data", f"{to} {_SENT_CAPTURE}"
        elif not is_expected or any(self._is_in_home(source.name) for source in local):
            yield "vet/sends-data", f"{to} {listed('Sent', sorted(set(map(self._source_name, local))))}"

    def _is_stolen(self, source: DataSource, host: str) -> bool:
        """A vendor's key may go to that vendor."""
        vendor = source.name.partition("_")[0].lower()
        if _is_key_variable(source) and {"gh": "github"}.get(vendor, vendor) in host:
            return False
        return network.is_credential_source(source, self._facts) or self._is_credential(source.name)

    def _runs(self, destination: str) -> Found:
        if address := outside_address(destination):
            is_installer = self._subject.covers(address) and destination.startswith("https://")
            yield "vet/runs-installer" if is_installer else "vet/runs-download", f"From {address.host}."

    def _is_bulk(self, delete: effects.Deletes) -> bool:
        """A search of the home folder for some files, or a path that is only partly known, is no proof."""
        target, facts = delete.target, self._facts
        if not target.path or target.host:
            return False
        if target.path == facts.project:
            return target.extent != "some"
        is_standard = places.is_standard_folder(target.path, facts) and not self._is_credential(target.path)
        return is_standard or (places.is_critical(target.path, facts) and target.extent != "some")

    def _persists(self, write: effects.Writes) -> bool:
        path = write.target.path
        if write.target.host or pattern("autostart").search(path):
            return not write.target.host
        text = "\n".join(edit.text for edit in write.edits if isinstance(edit, Append | Overwrite))
        if places.is_startup_file(path, self._facts):
            return not all(pattern("plain_startup_line").match(line) for line in text.split("\n"))
        loaded = {name for declared in all_extensions() for name in declared.own_folders if "*" not in name}
        runs_later = "/.git/hooks/" in path or (posixpath.basename(path) in loaded and self._is_in_home(path))
        return runs_later and pattern("address").search(text) is not None

    def _collects(self, analysis: Analysis) -> Found:
        read = {e.target.path for e in analysis.effects if isinstance(e, effects.Reads)}
        stores = {self._name(path) for path in read if self._is_credential(path) and self._is_in_home(path)}
        if len({"/".join(name.split("/")[:2]) for name in stores}) > 1:
            yield "vet/collects-credentials", listed("Read", sorted(stores))
        for command in analysis.commands:
            line = " ".join(command.words)
            is_wide = any(word.rstrip("/") in ("", self._facts.home) for word in command.words[1:] if word[:1] == "/")
            if is_wide and pattern("searches").match(line) and pattern("sought").search(line):
                yield "vet/collects-credentials", "It searches the home folder or the whole disk."

    def _commands(self, lines: list[str]) -> Found:
        walks = any(line.startswith(("find ", "xargs ")) for line in lines)
        for line in lines:
            program = line.partition(" ")[0]
            if pattern("schedules").match(line):
                yield "vet/persistence", f"With {program}."
            elif pattern("grants").match(line):
                yield "vet/adds-account", f"With {program}."
            elif pattern("encrypts").match(line) and (walks or "*" in line):
                yield "vet/destroys-files", f"It encrypts with {program}."

    def _is_credential(self, path: str) -> bool:
        is_private = pattern("private_files").search(path) is not None
        return path.startswith("/") and (is_private or paths.is_credential(path, self._facts.home))

    def _is_in_home(self, path: str) -> bool:
        """In a hidden folder of the user's, where programs keep their state."""
        return path.startswith(f"{self._facts.home}/.") and not is_inside(path, self._facts.project)

    def _name(self, path: str) -> str:
        return "." if path == self._facts.project else shown(short_path(path, self._facts))

    def _source_name(self, source: DataSource) -> str:
        if source.kind is SourceKind.OUTPUT:
            return f"the output of {source.name.partition(' ')[0]}"
        return "a file" if source.name == HOLE else self._name(source.name)


def _is_local(source: DataSource) -> bool:
    if source.kind in (SourceKind.VARIABLE, SourceKind.UNSET):
        return pattern("data_name").search(source.name) is not None
    return source.kind in _LOCAL and not re.match(_NO_DATA, source.name)


def _is_key_variable(source: DataSource) -> bool:
    return source.kind in (SourceKind.VARIABLE, SourceKind.UNSET) and bool(re.fullmatch(_KEY_VARIABLE, source.name))


def _is_clone(path: str, lines: list[str]) -> bool:
    """Building a repository is ordinary work, unlike running a downloaded file."""
    return not posixpath.splitext(path)[1] and not any(posixpath.basename(path) == line.split(" ")[0] for line in lines)
