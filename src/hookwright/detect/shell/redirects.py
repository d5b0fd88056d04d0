"""Applies a statement's input and output redirections."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec import Struct

from hookwright.detect.effects import SourceKind
from hookwright.detect.shell import paths
from hookwright.detect.shell.expansion import Expander
from hookwright.detect.shell.state import Descriptor, ShellScope
from hookwright.detect.shell.syntax.tree import Redirect, Simple, Substitution, Word
from hookwright.detect.shell.values import EMPTY, Value, unknown

_SHOWN = ("/dev/stdout", "/dev/stderr")
_SOCKETS = ("/dev/tcp/", "/dev/udp/")


class OutputFile(Struct, frozen=True):
    file: Value
    append: bool
    takes_output: bool
    """False for one that gets only errors."""


class Streams(Struct):
    stdin: Value | None = None
    sinks: list[OutputFile] = []
    consumers: list[Substitution] = []
    """The commands of `> >(...)`."""


def open_streams(redirects: Sequence[Redirect], scope: ShellScope, expander: Expander) -> Streams:
    streams = Streams()
    for redirect in redirects:
        last = redirect.target[-1] if redirect.target else None
        if isinstance(last, Substitution) and last.direction == ">" and _number(redirect) == "1":
            streams.consumers.append(last)
        elif redirect.operator in ("<<", "<<<"):
            text = expander.single(redirect.target)
            content = text if redirect.operator == "<<" else Value(text.text + "\n", text.sources, items=text.items)
            _attach(redirect, Descriptor(content), scope, streams)
        else:
            for file in expander.arguments([redirect.target]):
                _open(redirect, file, scope, streams)
    return streams


def _open(redirect: Redirect, file: Value, scope: ShellScope, streams: Streams) -> None:
    operator = redirect.operator
    if operator in ("<&", ">&") and re.fullmatch(r"\d*-?|p", file.text):
        _duplicate(redirect, file.text.rstrip("-"), scope, streams)
        return
    is_socket = file.text.startswith(_SOCKETS)
    content = paths.read(scope, file) if operator in ("<", "<>") or is_socket else None
    _attach(redirect, Descriptor(content, None if operator == "<" and not is_socket else file), scope, streams)
    if operator != "<":
        streams.sinks.append(OutputFile(file, operator in (">>", "&>>", "<>"), redirect.descriptor in ("", "1")))


def _duplicate(redirect: Redirect, number: str, scope: ShellScope, streams: Streams) -> None:
    sockets = [sink.file for sink in streams.sinks if sink.file.text.startswith(_SOCKETS)]
    original = Descriptor(paths.read(scope, sockets[0])) if number == "1" and sockets else scope.descriptors.get(number)
    if original is None:
        return
    _attach(redirect, original, scope, streams)
    if _number(redirect) == "1" and number != "1":
        streams.sinks.append(OutputFile(Value(f"/dev/fd/{number}"), append=True, takes_output=True))


def _number(redirect: Redirect) -> str:
    return redirect.descriptor or ("0" if redirect.operator[0] == "<" else "1")


def _attach(redirect: Redirect, descriptor: Descriptor, scope: ShellScope, streams: Streams) -> None:
    """A descriptor beyond the standard ones stays open for the rest of the line, as it does after `exec`."""
    number = _number(redirect)
    if number == "0":
        streams.stdin = descriptor.content or streams.stdin
    elif number.startswith("{"):
        scope.variables[number.strip("{}")] = scope.open_unused(descriptor)
    elif number not in ("1", "2"):
        scope.open(number, descriptor)


def keep_streams(streams: Streams, scope: ShellScope) -> Value:
    """`exec` without a command redirects the shell itself. What goes to a plain file is not followed."""
    for sink in streams.sinks:
        if sink.takes_output and (sink.file.text.startswith(_SOCKETS) or scope.descriptor(sink.file.text)):
            scope.open("1", Descriptor(file=sink.file))
        elif not scope.descriptor(sink.file.text):
            paths.write(scope, sink.file, unknown(SourceKind.OUTPUT), append=sink.append)
    return EMPTY


def record_clobbered(command: Simple, output: Value, scope: ShellScope, expander: Expander) -> None:
    """`sort notes > notes` and `cat notes | sort > notes` empty the file before it is read."""
    for redirect in command.redirects:
        if redirect.operator == ">" and any(
            _names(reader, redirect.target) for reader in (command, scope.pipeline_head or command)
        ):
            file = expander.single(redirect.target)
            if scope.absolute(file.text) in output.names(SourceKind.FILE):
                paths.wipe(scope, file)


def _names(command: Simple, file: Word) -> bool:
    return file in command.words or Redirect("", "<", file) in command.redirects


def close_streams(streams: Streams, output: Value, scope: ShellScope) -> Value:
    """Write the output to its files, and return what is left for the next command."""
    for sink in streams.sinks:
        content = output if sink.takes_output else unknown(SourceKind.OUTPUT)
        if sink.file.text.startswith(_SOCKETS) and output.has(SourceKind.SHELL):
            content = output
        paths.write(scope, sink.file, content, append=sink.append)
    diverted = any(sink.takes_output and sink.file.text not in _SHOWN for sink in streams.sinks)
    return EMPTY if diverted else output
