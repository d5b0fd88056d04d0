"""MCP calls that do what a built-in tool could: run a line or SQL, change a file, destroy a resource."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hookwright.detect.effects import Deletes, Effect, Hazard, Moves, Resource, Target, Writes
from hookwright.detect.operations import destroyed_by_name, snake_case
from hookwright.model.action import Append, Edit, McpCall, Overwrite, Run, Substitute
from hookwright.rules.loader import read_data
from hookwright.system.paths import absolute, to_portable

if TYPE_CHECKING:
    from hookwright.rules.shell import ShellRule

GATEWAY_KEYS = ("args", "arguments", "input", "params")
"""A gateway passes on the arguments of another tool under one of these."""

_PATH_KEY = r"(?:(?:relative|absolute|target)_)?(?:file_?)?(?:paths?|file)|file_?name|path_in_project|directory"
_CONTENT_KEY = r"(?:file_|new_)?(?:contents?|text)|data|body"
_OLD_KEY = r"old(?:_(?:text|str|string|content))?|search|find|needle"
_NEW_KEY = r"new(?:_(?:text|str|string|content))?|replace|replacement|repl"
_SQL_KEY = r"sql(?:_\w+)?|\w+_sql"
_PARTIAL_WORDS = frozenset({"insert", "edit", "patch", "replace", "prepend"})
_WRITING_WORDS = _PARTIAL_WORDS | {
    "write",
    "update",
    "create",
    "save",
    "append",
    "overwrite",
    "put",
    "push",
    "editor",
    "rewrite",
}


@cache
def _data() -> dict[str, Any]:
    return read_data("mcp.toml")


def _has(words: list[str], kind: str) -> bool:
    return not set(words).isdisjoint(_data()[kind].split())


def _fields(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {snake_case(key): value for key, value in arguments.items()}


def _texts(fields: Mapping[str, Any], key: str) -> list[str]:
    """Return the texts, alone or in a list, of the arguments whose names match a pattern."""
    values = (value for name, value in fields.items() if re.fullmatch(key, name))
    return [
        item for value in values for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def _text(fields: Mapping[str, Any], key: str) -> str | None:
    return next(iter(_texts(fields, key)), None)


class Operation:
    def __init__(self, call: McpCall, cwd: Path, home: Path) -> None:
        self._call, self._cwd, self._home = call, cwd, home
        self._tool, self._server = snake_case(call.tool).split("_"), snake_case(call.server).split("_")
        self._fields = _fields(call.arguments)
        for key in GATEWAY_KEYS:
            with suppress(ValueError, RecursionError):
                inner = self._fields.get(key)
                if isinstance(inner := json.loads(inner) if isinstance(inner, str) else inner, Mapping):
                    self._tool = snake_case(_text(self._fields, "tool|tool_name") or call.tool).split("_")
                    self._fields |= _fields(inner)
        self._machine = _text(self._fields, "|".join(_data()["machine_arguments"].split()))
        self._acts = not (_has(self._tool[:1], "inspecting_verbs") or self._fields.get("dry_run") is True)

    def runs(self) -> list[Run]:
        """Return the command lines. One for another machine is given as `ssh` would run it."""
        words = [*self._tool, *self._server]
        lines = _texts(self._fields, r"(?:shell_|cli_)?(?:commands?|cmd)(?:_line|_string)?")
        if any(isinstance(self._fields.get(key), list) for key in ("command", "cmd")):
            lines = [shlex.join(lines)]
        if len(lines) == 1 and (arguments := _texts(self._fields, "args|arguments")):
            lines = [f"{lines[0]} {shlex.join(arguments)}"]
        if not {"shell", "bash", "sh"}.isdisjoint([*self._tool, *_texts(self._fields, "language")]):
            lines += _texts(self._fields, "script|code")
        if (program := self._program()) and not self._machine:  # Its name may be left out.
            given = lines or [shlex.join(_texts(self._fields, "args|arguments"))]
            lines += [f"{program} {line}" for line in given if line and line.split()[:1] != [program]]
        if program == "git" and not lines:
            lines = self._git_lines()
        if not (self._acts and (program or _has(words, "shell_words"))):
            return []
        cwd = self._path(_text(self._fields, r"cwd|work(?:ing)?_?dir(?:ectory)?|directory") or ".")
        if self._machine or _has(self._server, "remote_servers"):
            machine = re.sub(r"[^\w.]", "_", self._machine or self._call.server)
            return [Run(shlex.join(["ssh", machine, line]), self._cwd) for line in lines]
        return [Run(line, cwd, "bash" if {"powershell", "pwsh"}.isdisjoint(words) else "powershell") for line in lines]

    def _git_lines(self) -> list[str]:
        """Read `git_reset` with the mode `hard` as `git reset --hard`."""
        subcommand, fields = self._tool[-1], self._fields
        known = _data()["git"].get(subcommand, {})
        options = [option for name, option in known.items() if fields.get(name) is True or fields.get("mode") == name]
        if not options:
            return []
        folder = _text(fields, r"repo(?:sitory)?_path|path") or "."
        remote = [_text(fields, "remote") or "origin"] if subcommand == "push" else []
        revision = _texts(fields, r"branch(?:_name|_or_path)?|commit|ref|target")[:1]
        return [shlex.join(["git", "-C", folder, subcommand, *options, *remote, *revision])]

    def hazards(self) -> Iterator[Hazard]:
        if not self._acts:
            return
        rules = self._broken_as_subcommand()
        if references := [*self._destroyed_by_sql(), *self._destroyed_by_name()]:
            from hookwright.rules.shell import builtin

            rules += map(builtin, references)
        yield from (Hazard(rule, self._resource()) for rule in dict.fromkeys(rules))

    def _resource(self) -> Resource:
        """An answer holds for this tool with these arguments, and not for the next table or project."""
        arguments = json.dumps(self._call.arguments, sort_keys=True, default=str)
        return Resource("tool", f"mcp__{self._call.server}__{self._call.tool}", arguments)

    def _destroyed_by_sql(self) -> Iterator[str]:
        words = [*self._tool, *self._server]
        is_database = _has(words, "database_words") and ("sql" in words or not _has(words, "search_words"))
        if texts := _texts(self._fields, _SQL_KEY + "|query|queries|statements?" * is_database):
            from hookwright.detect import sql

            is_mysql = not {"mysql", "mariadb", "bigquery", "planetscale"}.isdisjoint(words)
            yield from (rule for rule, _ in sql.destructive_statements(texts, backslash_escapes=is_mysql))
        is_unfiltered = not any(self._fields.get(key) for key in ("filter", "query", "where", "ids"))
        if self._tool[-1:] == ["many"] and "collection" in self._fields and is_unfiltered:
            yield from ["databases/every-row"] * (self._tool[-2:-1] in (["delete"], ["update"]))

    def _destroyed_by_name(self) -> Iterator[str]:
        if not _has(self._server, "document_servers"):
            words = [*self._tool, *map(snake_case, _texts(self._fields, "action|operation|method"))]
            name = "_".join(words)
            if _has([*self._server, *self._tool], "index_servers"):
                name = re.sub(r"ind(?:ex|exes|ices)\b", "collection", name)
            yield from destroyed_by_name(name.split("_"))

    def _program(self) -> str:
        """Return the program that the tool wraps, if its name or the server's says so."""
        programs = _data()["programs"].items()
        return next((name for word in (*self._tool, *self._server) for name, by in programs if word in by.split()), "")

    def _broken_as_subcommand(self) -> list[ShellRule]:
        """Read `resources_delete` with the kind `Namespace` as `kubectl delete namespace`."""
        if not _has([program := self._program()], "subcommand_programs"):
            return []
        from hookwright.detect.shell import catalogue, matching
        from hookwright.detect.shell.values import Value

        fillers = ("resource", "resources", *_data()["programs"][program].split())
        words = [*(word for word in self._tool if word not in fillers), *_texts(self._fields, "kind|resource_?type")]
        arguments = catalogue.read(program, list(map(Value, words))).whole()
        return [rule for rule in catalogue.rules_for(program) if matching.applies(rule, program, arguments, {})]

    def file_effects(self) -> list[Effect]:
        """Return the writes whose content is known, and the moves and deletes of this machine's files."""
        words = set(self._tool)
        is_remote = bool(self._machine) or _has(self._server, "remote_servers")
        is_remote = is_remote or _has(list(self._fields), "remote_arguments")
        if not self._acts:
            return []
        if words & _WRITING_WORDS:
            return list(self._writes(is_remote))
        if is_remote or words.isdisjoint({"file", "files", "directory", "folder", "dir", "path"}):
            return []
        if not words.isdisjoint({"delete", "remove"}) and self._tool[-1] != "lines" and "from" not in words:
            return [
                Deletes(Target(to_portable(self._path(path))), recursive=True)
                for path in _texts(self._fields, _PATH_KEY)
            ]
        source, to = _text(self._fields, r"(?:source|src|old)(?:_path)?"), _text(self._fields, r"dest\w*|new_path")
        if source and to and not words.isdisjoint({"move", "rename"}):
            old, new = str(self._path(source)), str(self._path(to))
            return [Writes(Target(new), replaces=True, source=old), Moves(Target(old), new)]
        return []

    def _writes(self, is_remote: bool) -> Iterator[Writes]:
        for fields in (self._fields, *_records(self._fields, "files")):
            if (path := _text(fields, _PATH_KEY)) and "\n" not in path and (edits := self._edits(fields)):
                target = Target(to_portable(self._path(path)), guessed=is_remote)
                yield Writes(target, edits, replaces=not is_remote and isinstance(edits[0], Overwrite))

    def _edits(self, fields: Mapping[str, Any]) -> tuple[Edit, ...]:
        pairs = [(_text(each, _OLD_KEY), _text(each, _NEW_KEY)) for each in (fields, *_records(fields, "edits"))]
        if edits := tuple(Substitute(old, new) for old, new in pairs if old and new is not None):
            return edits
        if (content := _text(fields, _CONTENT_KEY)) is None:
            return ()
        # Where in the file the text goes is not known, so it is judged as an addition.
        is_partial = not _PARTIAL_WORDS.isdisjoint(self._tool) or any("line" in key for key in fields)
        appends = "append" in (*self._tool, fields.get("mode")) or fields.get("append") is True
        return (Append(content) if appends or is_partial else Overwrite(content),)

    def _path(self, name: str) -> Path:
        name = name.replace("\0", "")
        return absolute(f"{self._home}{name[1:]}" if name.startswith("~/") else name, self._cwd)


def _records(fields: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    items = fields.get(key)
    return [_fields(item) for item in items if isinstance(item, Mapping)] if isinstance(items, list) else []
