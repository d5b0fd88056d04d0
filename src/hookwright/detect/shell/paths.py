"""From an argument to the files that it names, and the effects of reading, writing and deleting them."""

from __future__ import annotations

import posixpath
import re
from pathlib import Path

from hookwright.detect.shell import globs
from hookwright.detect.shell.effects import Deletes, Keeps, Overwrites, Saves, Sends, Target
from hookwright.detect.shell.expansion import escape_glob
from hookwright.detect.shell.state import Scope, folders_above, is_within
from hookwright.detect.shell.values import EMPTY, HOLE, UNKNOWN, Origin, Source, Value, joined, shown
from hookwright.model.action import Append, Delete, Edit, Overwrite, Read, Write
from hookwright.rules.shell import names

_WILDCARD = re.compile(r"[*?\[]|[!@+]\(")
_EVERYTHING = r"(\.?(\*+|\?+\*|\[[!^]\.\]\*)|\*\.\*|!\(.*\))(/\*+)*/?"
_STREAMS = re.compile(r"/dev/(null|zero|u?random|tty|std(in|out|err)|fd/\d+)")
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]+)")
_TEMP_VARIABLES = frozenset(("TMPDIR", "TMP", "TEMP", "RUNNER_TEMP"))


def target(scope: Scope, value: Value) -> Target:
    host = scope.host.name if scope.host else ""
    path = scope.absolute(_in_temp(value))
    if path.startswith(HOLE) or not value.text:
        return Target("", host=host)
    if value.known and not value.pattern and HOLE not in path:
        path = _through_links(scope, path, value.text.endswith("/"))
        local = scope.local(path)
        return Target(path, host=host) if local is None else Target(local, through=value.text.endswith(("/", "/.")))
    folder, rest = _split_pattern(scope, value, path)
    everything = re.fullmatch(_EVERYTHING, rest) and value.known
    local = scope.local(folder)
    if local is None:
        return Target(folder, "contents" if everything else "some", host=host)
    members = value.members() if value.members else globs.matches(scope.findings.surroundings, local, rest)
    listed = None if members is None else tuple(members)
    return Target(local, "contents" if everything else "some", listed, at_most=value.at_most)


def sure_paths(scope: Scope, value: Value) -> list[str]:
    """Return the paths on this machine that an argument surely names."""
    if not value.text or not value.known or value.has(Source.UNSET):
        return []
    found = target(scope, value)
    if found.host or not found.path:
        return []
    return [found.path] if found.extent == "itself" else list(found.members or ())


def read(scope: Scope, value: Value) -> Value:
    """Note that a file is read, and return what it holds."""
    if value.text in ("-", "/dev/stdin"):
        return scope.stdin or UNKNOWN
    if value.text == "/dev/null":
        return Value("")
    if socket := _SOCKET.match(value.text):
        return Value(HOLE, frozenset((Origin(Source.DOWNLOAD, socket[1]), Origin(Source.SOCKET))))
    paths = sure_paths(scope, value)
    for path in paths:
        if not _STREAMS.fullmatch(path):
            scope.act(Read(Path(path)))
    return joined([scope.content(path) for path in paths or [scope.absolute(value.text or HOLE)]])


def write(scope: Scope, value: Value, content: Value, *, append: bool = False, source: str = "") -> None:
    if _STREAMS.fullmatch(value.text):
        return
    if socket := _SOCKET.match(value.text):
        scope.emit(Sends(socket[1], content.origins))
        return
    found = target(scope, value)
    if append and posixpath.basename(found.path) in names("access_files") and not found.host:
        scope.hazard("system/grant-access")
    if not (append or scope.ruled_out) and found.path and Origin(Source.FILE, found.path) not in content.origins:
        scope.emit(Overwrites(found, source or _whole_file(scope, content)))
        if not content.text.strip() or content.has(Source.COMMITTED):
            wipe(scope, value)
    elif found.path.startswith("/dev/"):
        scope.emit(Overwrites(found))
    for path in sure_paths(scope, value):
        edit = (Append if append else Overwrite)(shown(content.text))
        spelled_out = (content.known or content.text.strip(HOLE + "\n")) and not scope.script
        scope.act(Write(Path(path), (edit,) if spelled_out else ()))
        remember(scope, path, joined([_before(scope, path), content]) if append else content)


def _whole_file(scope: Scope, content: Value) -> str:
    """Return the path of the file that a stream is a plain copy of, as in `cat a > b`."""
    files = content.names(Source.FILE)
    plain = content.text == HOLE and len(content.origins) == len(files) == 1
    return files[0] if plain and files[0] not in scope.findings.files else ""


def _before(scope: Scope, path: str) -> Value:
    return EMPTY if scope.kind(path) == "missing" else scope.findings.files.get(path) or scope.content(path)


def remember(scope: Scope, path: str, content: Value) -> None:
    """Keep what a file now holds, for later commands of the line."""
    scope.findings.files[path] = content
    for address in content.names(Source.DOWNLOAD):
        scope.emit(Saves(address, path))


def touch(scope: Scope, value: Value, edits: tuple[Edit, ...] = ()) -> None:
    """Note that a file changes in a way that loses nothing."""
    for path in sure_paths(scope, value):
        scope.act(Write(Path(path), () if scope.script else edits))


def keep(scope: Scope, source: str, copy: str) -> None:
    """Note that what a path holds lives on under another name."""
    if not scope.unsure and not is_within(copy, source) and not copy.startswith("/dev/"):
        scope.emit(Keeps(source, "copy"))
        _note_arrival(scope, copy, Keeps(source, "copy"))


def note_move(scope: Scope, old: str, new: str) -> None:
    _note_arrival(scope, new, Target(old))


def _note_arrival(scope: Scope, path: str, origin: Keeps | Target) -> None:
    for folder in folders_above(path):
        scope.findings.arrivals.setdefault(folder, []).append(origin)


def delete(scope: Scope, value: Value, *, recursive: bool) -> None:
    value = value if value.members else scope.findings.selections.get(value.text, value)
    if value.listed:
        scope.emit(value.listed)
    if value.listed or not (value.text or value.vanishes):
        return
    if value.members and value.known and not value.pattern and not recursive:  # All that `find FOLDER` lists.
        value = Value(f"{value.text}/{HOLE}", value.origins, members=value.members)
    found = target(scope, value)
    if found.host and scope.host and scope.host.forgets(found.path):
        return
    if found.path or (recursive and not scope.script):
        _lose_copies(scope, found, recursive=recursive)
        if not _is_new(scope, found):
            scope.emit(Deletes(found, recursive))
        for path in (found.members or ()) if value.members else sure_paths(scope, value):
            scope.act(Delete(Path(path)))


def _lose_copies(scope: Scope, found: Target, *, recursive: bool) -> None:
    findings = scope.findings
    for origin in findings.arrivals.pop(found.path, ()) if recursive else findings.arrivals.get(found.path, ()):
        if isinstance(origin, Keeps):
            findings.spent.add(origin)
        else:
            scope.emit(Deletes(origin, recursive))


def wipe(scope: Scope, value: Value) -> None:
    """Note that what a file holds is lost, though the file stays."""
    if scope.kind(scope.absolute(value.text)) == "file" and not value.text.startswith("/dev/"):
        scope.emit(Deletes(target(scope, value)))


def _is_new(scope: Scope, found: Target) -> bool:
    """Say whether the line itself made what it now deletes."""
    findings = scope.findings
    made = (path for path in folders_above(found.path) if path in findings.folders or path in findings.clones)
    return any(findings.surroundings.kind(path) == "missing" for path in made) or (
        found.path in findings.files and findings.surroundings.kind(found.path) == "missing"
    )


def _in_temp(value: Value) -> str:
    """Read `$TMPDIR/name` as meant even if the variable is unset, unless that would hit a folder of the system."""
    if not value.origins or not _TEMP_VARIABLES.intersection(value.names(Source.UNSET)):
        return value.text
    top = "/" + value.text.lstrip("/").partition("/")[0]
    harmless = value.text.startswith("/") and top.strip("/*.") and top not in names("system_folders")
    return "/tmp" + value.text if harmless else value.text


def _through_links(scope: Scope, path: str, follow_last: bool) -> str:
    for link, real in scope.findings.links.items():
        if is_within(path, link) and (follow_last or path != link):
            return real + path[len(link) :]
    return path


def _split_pattern(scope: Scope, value: Value, path: str) -> tuple[str, str]:
    """Split into the folder that is spelled out and the pattern below it. What is not known may be anything."""
    steps = path.split("/")
    patterns = posixpath.normpath(value.pattern or escape_glob(value.text)).split("/")
    patterns = [escape_glob(name) for name in steps[: max(len(steps) - len(patterns), 0)]] + patterns[-len(steps) :]
    for index, (name, pattern) in enumerate(zip(steps, patterns, strict=True)):
        if HOLE in name or (_WILDCARD.search(name) and pattern != escape_glob(name)) or "(" in pattern[1:2]:
            folder = _through_links(scope, "/".join(steps[:index]) or "/", True)
            return folder, "/".join(patterns[index:]).replace(HOLE, "*")
    return path, ""
