"""What the library calls that we know do, in any language. `rules/data/shell/lists/calls.toml` names them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from functools import cache

from hookwright.detect.effects import HOLE, Contacts, Moves, Sends, SourceKind
from hookwright.detect.shell import paths
from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.programs.builtins import enter
from hookwright.detect.shell.programs.databases import judge_sql
from hookwright.detect.shell.programs.network import is_local_data
from hookwright.detect.shell.programs.shells import report_untrusted_code, run_shell_code
from hookwright.detect.shell.state import ShellScope
from hookwright.detect.shell.values import NO_SOURCES, UNKNOWN, Value, joined, sources_of, unknown
from hookwright.rules.loader import read_data

MAX_TEXT_CHARACTERS = 64 * 1024

_DATABASE_DRIVERS = r"""psycopg|asyncpg|[mM]y[sS][qQ][lL]|pyodbc|redis|mongo|[pP]risma|['"]pg['"]"""


@cache
def kinds(language: str) -> dict[str, str]:
    """Map the names of calls to the methods of `Library`."""
    table: dict[str, str] = read_data("shell/lists/calls.toml")[language]
    return {name: kind for kind, names in table.items() for name in names.split()}


def kind_of(name: str, language: str, *, method: bool = False) -> str:
    """Return the kind of a call by its dotted name, or with `method` by the last part, as a method of any object."""
    table, parts = kinds("python" if language == "python" else "other"), name.split(".")
    if method:
        return table.get(f".{parts[-1]}", "") if len(parts) > 1 else ""
    names = [name] if language == "python" else [".".join(parts[-2:]), parts[-1]]
    return next((table[name] for name in names if name in table and not name.startswith(".")), "")


def bounded(value: Value) -> Value:
    return value if len(value.text) <= MAX_TEXT_CHARACTERS else Value(HOLE, value.sources)


class Library:
    """Each kind of call is a method: it gets the arguments, and returns the result."""

    def __init__(self, call: ProgramCall, scope: ShellScope, code: str) -> None:
        self._call = call
        self._scope = scope
        self._has_server = re.search(_DATABASE_DRIVERS, code) is not None
        self._has_own_database = "sqlite" in code
        self._database_file = ""
        self._peer = ""
        """The host of the last socket."""
        self._requested = ""
        self._was_read: set[str] = set()
        self._printed = NO_SOURCES

    def apply(self, kind: str, arguments: Sequence[Value]) -> Value:
        result: Value | None = getattr(self, "_" + kind)(*(arguments or [UNKNOWN]))
        return Value(HOLE, sources_of(arguments)) if result is None else result

    def run_in(self, folder: Value, arguments: Sequence[Value]) -> Value:
        """Start a process with a `cwd`. One that the code computes is taken for the present folder."""
        outer = self._scope.cwd
        if folder.known:
            enter(self._scope, folder)
        result = self.apply("shell", arguments)
        self._scope.cwd = outer
        return result

    def output(self) -> Value:
        return Value(HOLE, self._printed)

    def _print(self, *values: Value) -> None:
        self._printed |= sources_of(values)

    def _same(self, value: Value, *_: Value) -> Value:
        return value

    def _join(self, *parts: Value) -> Value:
        whole = joined(parts, "/")
        text = posixpath.join(*(part.text for part in parts))
        return Value(text, whole.sources, text if any(part.pattern for part in parts) else "")

    def _home(self, *_: Value) -> Value:
        return Value(self._scope.home)

    def _cwd(self, *_: Value) -> Value:
        return Value(self._scope.cwd)

    def _temporary(self, *_: Value) -> Value:
        return Value("/tmp/tmpXXXXXXXX")

    def _temp_folder(self, *_: Value) -> Value:
        return Value("/tmp")

    def _children(self, folder: Value, *_: Value) -> Value:
        return self._glob(folder, Value("*"))

    def _glob_below(self, folder: Value, pattern: Value = UNKNOWN, *_: Value) -> Value:
        return self._glob(folder, Value("**"), pattern)

    def _variable(self, name: Value, *default: Value) -> Value:
        value = self._scope.lookup(name.text) if name.known else UNKNOWN
        if not value.has(SourceKind.UNSET):
            return value
        return default[0] if default else unknown(SourceKind.VARIABLE, name.text)

    def _environment(self, *_: Value) -> Value:
        return unknown(SourceKind.CREDENTIALS, "the environment")

    def _expand(self, path: Value, *_: Value) -> Value:
        return path.with_text(re.sub(r"^(~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: self._scope.home, path.text))

    def _parent(self, path: Value, *_: Value) -> Value:
        return path.with_text(posixpath.dirname(self._scope.absolute(path.text)) if path.known else HOLE)

    def _glob(self, *parts: Value) -> Value:
        text = posixpath.join(*(part.text for part in parts if part.text != HOLE or part is parts[0]))
        return Value(text, sources_of(parts), text)

    def _walk(self, folder: Value, *_: Value) -> Value:
        return Value(HOLE, items=(Value(HOLE, items=(Value(f"{folder.text}/{HOLE}"),)),))

    def _execute(self, program: Value, words: Value = UNKNOWN, *_: Value) -> Value:
        return self._shell(words)

    def _database(self, path: Value, *_: Value) -> None:
        file = self._scope.absolute(path.text)
        self._database_file = file if self._scope.kind(file) == "file" else ""

    def _query(self, *arguments: Value) -> None:
        if (self._has_server or self._database_file) and not self._scope.script:
            judge_sql(self._call, [value.text for value in arguments[:2]], self._database_file)

    def _drop(self, *_: Value) -> None:
        if self._has_server and not self._scope.script:
            self._scope.hazard("databases/drop-data")

    def _drop_tables(self, *_: Value) -> None:
        if not self._has_own_database and not self._scope.script:
            self._scope.hazard("databases/drop-data")

    def _delete_rows(self, *_: Value) -> None:
        if self._has_server and not self._scope.script:
            self._scope.hazard("databases/every-row")

    def _truncate(self, path: Value, *_: Value) -> None:
        if path.known:
            paths.write(self._scope, path, Value(""))

    def _chdir(self, folder: Value, *_: Value) -> None:
        enter(self._scope, folder)

    def _delete(self, path: Value, *_: Value) -> None:
        self._remove(path, recursive=False)

    def _delete_tree(self, path: Value, *_: Value) -> None:
        self._remove(path, recursive=True)

    def _remove(self, path: Value, *, recursive: bool) -> None:
        """A path that the code computes is a blind spot, and too common to ask about."""
        for item in path.items or [path]:
            if item.known:
                paths.delete(self._scope, item, recursive=recursive)
            elif self._scope.absolute(item.text)[0] != HOLE:  # Only the place can be judged.
                paths.delete(self._scope, Value(item.text, item.sources, members=tuple), recursive=recursive)

    def _read(self, path: Value, *_: Value) -> Value:
        self._was_read.add(path.text)
        return paths.read(self._scope, path).with_text(HOLE) if path.known else UNKNOWN

    def _open(self, path: Value, mode: Value = UNKNOWN, *_: Value) -> Value | None:
        if re.fullmatch(r"[rbt]*|" + HOLE, mode.text):
            return self._read(path)
        return self._write(path) if "w" in mode.text else self._change(path)

    def _write(self, path: Value, content: Value = UNKNOWN, *_: Value) -> Value | None:
        if path.text in self._was_read:
            return self._change(path)
        if path.known:
            paths.write(self._scope, path, content if content.known else content.with_text(HOLE))
        return None

    def _change(self, path: Value, *_: Value) -> Value | None:
        paths.touch(self._scope, path)
        return None

    def _copy(self, source: Value, destination: Value = UNKNOWN, *_: Value) -> None:
        self._change(destination)

    def _move(self, source: Value, destination: Value = UNKNOWN, *_: Value) -> None:
        if source.known:
            self._scope.emit(Moves(paths.target(self._scope, source)))
        self._change(source)
        self._change(destination)

    def _shell(self, command: Value, *rest: Value) -> Value:
        """Run a text in a shell, or a list as a command."""
        scope = self._scope.child()
        scope.script = scope.script or "inline code"  # As in a script, what the code computes raises no doubt.
        scope.stdin = None
        words = [*(command.items or [command]), *(item for value in rest[:1] for item in value.items or ())]
        if len(words) > 1:
            if any(word.has(SourceKind.SOCKET) for word in (*words, *rest)) or self._is_relay(words[0]):
                scope.hazard("code/reverse-shell")
            return self._call.shell.run_command(words, scope)
        if self._is_relay(words[0]):
            scope.hazard("code/reverse-shell")
        return run_shell_code(self._call, words[0], scope)

    def _is_relay(self, program: Value) -> bool:
        return bool(self._peer) and re.match(r"(\S*/)?(ba|z|da)?sh( -i|$)", program.text) is not None

    def _evaluate(self, code: Value, *_: Value) -> None:
        report_untrusted_code(self._scope, code)

    def _decode(self, *values: Value) -> Value:
        return unknown(SourceKind.DECODED, inputs=values)

    def _buffer(self, *values: Value) -> Value | None:
        return self._decode(*values) if values[-1].text in ("base64", "base64url", "hex") else None

    def _request(self, *arguments: Value) -> Value:
        address = next((value for value in arguments if re.match(r"(?i)(https?|ftps?|wss?)://", value.text)), None)
        if address is None:
            return Value(HOLE, sources_of(arguments))
        self._requested = address.text
        self._scope.emit(Contacts(address.text))
        if sources := sources_of(arguments):
            only_names = all(source.kind is SourceKind.VARIABLE for source in sources)
            self._scope.emit(Sends(address.text, sources, authenticates=only_names))
        return unknown(SourceKind.DOWNLOAD, address.text)

    def _upload(self, *arguments: Value) -> Value:
        response = self._request(*arguments)
        for address in response.names(SourceKind.DOWNLOAD) if not sources_of(arguments) else ():
            self._scope.emit(Sends(address, NO_SOURCES))
        return response

    def _save(self, address: Value, path: Value = UNKNOWN, *_: Value) -> None:
        if path.known:
            paths.write(self._scope, path, self._request(address))

    def _connect(self, *arguments: Value) -> Value | None:
        texts = [item.text for value in arguments for item in value.items or [value]]
        self._peer = next((text for text in texts if re.fullmatch(r"[\w-]+(\.[\w-]+)+|localhost", text)), self._peer)
        if not self._peer:
            return None
        self._scope.emit(Contacts(self._peer))
        return unknown(SourceKind.DOWNLOAD, self._peer)

    def _send(self, *arguments: Value) -> None:
        if destination := self._peer or (self._requested if any(map(is_local_data, arguments)) else ""):
            self._scope.emit(Sends(destination, sources_of(arguments)))
