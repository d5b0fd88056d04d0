"""The hooks in a host's settings, read and edited as text. Every edit is parsed again and compared with its intent."""

from __future__ import annotations

import json
import re
import shlex
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ClassVar

import tomlkit
from msgspec import Struct

from hookwright.install import json_text
from hookwright.install.errors import SetupError
from hookwright.model.finding import UninspectableError
from hookwright.system import jsonc
from hookwright.system.files import read_regular
from hookwright.system.text import FileEncoding, decode_for_editing

Table = dict[str, Any]


class Hook(Struct, frozen=True):
    """One handler of one event."""

    event: str
    handler: Table
    entry: Table
    """The item that would install just this handler, in the form of `Host.hook_entry`."""
    address: tuple[str | int, ...]
    command: str


def _command_of(handler: Table, key: str = "command") -> str:
    command, arguments = handler.get(key), handler.get("args")
    if not isinstance(command, str):
        return ""
    return shlex.join([command, *map(str, arguments)]) if isinstance(arguments, list) else command


class Document(ABC):
    preamble: ClassVar[Table] = {}
    """The settings that a new file starts with."""

    def __init__(self, path: Path, data: bytes | None) -> None:
        self.path = path
        try:
            self.text, self._encoding = decode_for_editing(data or b"")
            if "\0" in self.text:
                raise ValueError("it is not a text file")
            self.values = self._parse(self.text)
        except RecursionError:
            raise SetupError(f"{path} is nested too deeply") from None
        except ValueError as error:
            raise SetupError(f"{path} cannot be parsed: {error}") from None

    @property
    def encoding(self) -> str:
        return f"{self._encoding.codec.upper()}{' with a byte order mark' * self._encoding.bom}"

    @property
    def is_empty(self) -> bool:
        return "".join(self.text.split()) in ("", json.dumps(self.preamble).replace(" ", ""))

    def regenerated(self) -> str:
        """Return the text as this version would write it. It differs only for a file that we generate whole."""
        return self.text

    def use_plain_utf8(self) -> None:
        self._encoding = FileEncoding()

    def to_bytes(self) -> bytes:
        return self._encoding.encode(self.text)

    def add(self, event: str, entry: Table) -> None:
        self._accept(self._with(event, entry), [*self._entries(), (event, entry)])

    def remove(self, unwanted: Callable[[Hook], bool]) -> list[Hook]:
        removed = [hook for hook in self.hooks() if unwanted(hook)]
        for hook in reversed(removed):
            self._accept(self._without(hook), [(h.event, h.entry) for h in self.hooks() if h.address != hook.address])
        return removed

    def _entries(self) -> list[tuple[str, Table]]:
        return [(hook.event, hook.entry) for hook in self.hooks()]

    def _accept(self, text: str, intended: list[tuple[str, Table]], settings: Table | None = None) -> None:
        """Take an edited text, if it has the intended hooks and settings. By default the settings are unchanged."""
        others = self._other_settings(self.values if settings is None else settings)
        error = SetupError(f"{self.path} is laid out in a way that cannot be edited safely; use `install-snippet`")
        try:
            self.text, self.values = text, self._parse(text)
        except ValueError:
            raise error from None
        has_intended_hooks = sorted(map(repr, self._entries())) == sorted(map(repr, intended))
        if not has_intended_hooks or self._other_settings(self.values) != others:
            raise error

    def _other_settings(self, values: Table) -> str:
        return repr({key: value for key, value in (self.preamble | values).items() if key != "hooks"})

    def hooks(self) -> Iterator[Hook]:
        """Skips malformed entries. By default `hooks` is one list, in which each entry names its event."""
        for index, table in numbered_tables(self.values.get("hooks")):
            yield Hook(str(table.get("event")), table, table, (index,), _command_of(table))

    @abstractmethod
    def _parse(self, text: str) -> Table: ...

    @abstractmethod
    def _with(self, event: str, entry: Table) -> str: ...

    @abstractmethod
    def _without(self, hook: Hook) -> str: ...


def numbered_tables(items: Any) -> Iterator[tuple[int, Table]]:
    if isinstance(items, list):
        yield from ((index, item) for index, item in enumerate(items) if isinstance(item, dict))


class JsonDocument(Document):
    """JSON with comments, in which `hooks` maps each event to a list."""

    has_matcher_groups = True
    """The list holds groups, each with its own `hooks`. Otherwise it holds the handlers themselves."""
    command_key = "command"

    def hooks(self) -> Iterator[Hook]:
        events = self.values.get("hooks")
        for event, items in events.items() if isinstance(events, dict) else ():
            for number, item in numbered_tables(items):
                address = ("hooks", event, number)
                if not self.has_matcher_groups:
                    yield Hook(event, item, item, address, _command_of(item, self.command_key))
                    continue
                for index, handler in numbered_tables(item.get("hooks")):
                    entry, command = {**item, "hooks": [handler]}, _command_of(handler, self.command_key)
                    yield Hook(event, handler, entry, (*address, "hooks", index), command)

    def add_setting(self, table: str, key: str, value: Any) -> None:
        """Add a member to an object at the top of a document that is not empty."""
        members = self.values.get(table, {})
        if not isinstance(members, dict):
            raise SetupError(f"{self.path}: `{table}` must be an object")
        if table in self.values:
            text = json_text.append(self.text, [table], value, key)
        else:
            text = json_text.append(self.text, [], {key: value}, table)
        self._accept(text, self._entries(), self.values | {table: members | {key: value}})

    def remove_setting(self, table: str, key: str) -> None:
        """The object goes too, if nothing else is in it."""
        rest = {name: value for name, value in self.values[table].items() if name != key}
        if rest or json_text.has_comment(self.text, [table]):
            self._accept(json_text.remove(self.text, [table, key]), self._entries(), self.values | {table: rest})
        else:
            others = {name: value for name, value in self.values.items() if name != table}
            self._accept(json_text.remove(self.text, [table]), self._entries(), others)

    def _parse(self, text: str) -> Table:
        values = jsonc.loads(text) if jsonc.blank_comments(text).strip() else {}
        if not isinstance(values, dict):
            raise ValueError("expected a JSON object")
        return values

    def _with(self, event: str, entry: Table) -> str:
        text = self.text
        if not jsonc.blank_comments(text).strip():
            text = _on_a_new_line(text) + json.dumps(self.preamble, indent=2) + json_text.line_ending(text)
        if "hooks" not in self.values:
            return json_text.append(text, [], {event: [entry]}, "hooks")
        if not isinstance(self.values["hooks"], dict):
            raise SetupError(f"{self.path}: `hooks` must be an object")
        if event not in self.values["hooks"]:
            return json_text.append(text, ["hooks"], [entry], event)
        if not isinstance(self.values["hooks"][event], list):
            raise SetupError(f"{self.path}: `hooks.{event}` must be a list")
        return json_text.append(text, ["hooks", event], entry)

    def _without(self, hook: Hook) -> str:
        events = self.values["hooks"]
        levels = [(events[hook.event], 3, 2), (events, 2, 1)]
        if self.has_matcher_groups:
            levels.insert(0, (events[hook.event][hook.address[2]]["hooks"], 5, 3))
        # What would be left empty, even of comments, goes too: the group, the event, the table of hooks.
        for siblings, depth, outer in levels:
            if len(siblings) > 1 or json_text.has_comment(self.text, hook.address[:outer]):
                return json_text.remove(self.text, hook.address[:depth])
        return json_text.remove(self.text, ["hooks"])


class FlatJsonDocument(JsonDocument):
    """A file of hooks alone, in which each event lists its handlers."""

    preamble: ClassVar[Table] = {"version": 1}
    has_matcher_groups = False


class TomlDocument(Document):
    """One list, as `[[hooks]]` tables or as one inline array."""

    _TABLE = re.compile(
        r"""(?:(?<=\n)\r?\n)?^[ \t]*\[\[[ \t]*["']?hooks["']?[ \t]*]].*\n?"""
        r"(?:(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*[^\s\[#].*\n?)*",
        re.MULTILINE,
    )

    def _parse(self, text: str) -> Table:
        return tomllib.loads(text)

    def _is_inline(self) -> bool:
        if not isinstance(self.values.get("hooks", []), list):
            raise SetupError(f"{self.path}: `hooks` must be a list of tables")
        return "hooks" in self.values and not self._TABLE.search(self.text)

    def _with(self, event: str, entry: Table) -> str:
        if self._is_inline():
            document: Any = tomlkit.parse(self.text)
            document["hooks"].append(entry)
            return tomlkit.dumps(document)
        lines = ["[[hooks]]", *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items())]
        ending = json_text.line_ending(self.text)
        return _on_a_new_line(self.text) + ending * bool(self.text) + ending.join(lines) + ending

    def _without(self, hook: Hook) -> str:
        index = int(hook.address[0])
        if self._is_inline():
            document: Any = tomlkit.parse(self.text)
            del document["hooks"][index]
            return tomlkit.dumps(document)
        table = list(self._TABLE.finditer(self.text))[index]
        return self.text[: table.start()] + self.text[table.end() :]


class PluginScript(Document):
    """A JavaScript plugin that we generate whole, for a host that has no hook settings."""

    template: ClassVar[Path]
    """Has the line `const HOOKS = @HOOKS@;`, which gets the list of entries as JSON."""

    def regenerated(self) -> str:
        return self._render(self.values.get("hooks", []))

    def _render(self, entries: list[Table]) -> str:
        return self._source().replace("@HOOKS@", json.dumps(entries)) if entries else ""

    def _source(self) -> str:
        return self.template.read_text("utf-8")

    def _parse(self, text: str) -> Table:
        if found := re.search(r"(?m)^const HOOKS = (\[.*]);", text):
            return {"hooks": json.loads(found[1])}
        if text.strip():
            raise ValueError("it is not Hookwright's plugin")
        return {}

    def _with(self, event: str, entry: Table) -> str:
        return self._render([*self.values.get("hooks", []), entry])

    def _without(self, hook: Hook) -> str:
        return self._render([other.entry for other in self.hooks() if other != hook])


def strict_json_errors(document: Document) -> Iterator[str]:
    try:
        json.loads(document.text)
    except json.JSONDecodeError as error:
        yield f"it has a comment or a trailing comma near line {error.lineno}"


def _on_a_new_line(text: str) -> str:
    return text + json_text.line_ending(text) if text and not text.endswith("\n") else text


def value_at(table: Any, *keys: str) -> Any:
    """Look up a nested key in another program's settings. Return None if they have another shape."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def open_document(path: Path, data: bytes | None) -> Document:
    kinds: dict[str, type[Document]] = {".toml": TomlDocument, ".js": PluginScript}
    return kinds.get(path.suffix, JsonDocument)(path, data)


def read_file(path: Path) -> bytes | None:
    """Return None only if there is no such file: one that cannot be read must not be taken for empty."""
    try:
        return read_regular(path)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}") from None
    except UninspectableError as error:
        raise SetupError(f"{path} cannot be read: {error}") from None


def read_values(file: Path) -> Table:
    """Read another program's file. An unreadable one counts as empty."""
    try:
        return open_document(file, read_file(file)).values
    except SetupError:
        return {}
