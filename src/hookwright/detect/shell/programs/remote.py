"""Programs that run commands on other machines and in containers, or copy files to them."""

from __future__ import annotations

import posixpath
import re

from hookwright.detect.effects import HOLE, REMOTE_HOME, Deletes, Target
from hookwright.detect.shell import paths
from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.options import Option
from hookwright.detect.shell.programs import files
from hookwright.detect.shell.programs.network import contact, is_local_data
from hookwright.detect.shell.programs.packages import record_registries
from hookwright.detect.shell.programs.shells import run_shell_code
from hookwright.detect.shell.state import RemoteHost, ShellScope
from hookwright.detect.shell.values import EMPTY, Value, joined

_REMOTE_PATH = re.compile(r"(?:\w+://)?((?:[^/@\s]+@)?[^/:\s]+):(.*)", re.DOTALL)
_WORKING_FOLDER = f"{REMOTE_HOME}/app"
"""Stands for that of a container, which only its image knows."""


def ssh(call: ProgramCall) -> Value:
    if not call.arguments.operands:
        return EMPTY
    address, command = call.arguments.operands[0], joined(call.operands, " ")
    stdin = None if call.has("no_input") else call.scope.stdin
    sent = [value for value in (stdin, command) if value and is_local_data(value)]
    contact(call, address, [*sent, *call.arguments.values("tunnel")])
    scope = call.scope.on_host(RemoteHost(address.text.rpartition("@")[2]))
    return call.output(run_shell_code(call, command if command.text else Value("sh"), scope))


def execute(call: ProgramCall) -> Value:
    """`docker exec`, `kubectl exec` and the like: a command in something that lasts."""
    name = call.arguments.operands[0].text if call.arguments.operands and call.program.skip else call.name
    return _run_inside(call, RemoteHost(name))


def execute_line(call: ProgramCall) -> Value:
    """`heroku run`, which hands a lone operand to a shell."""
    if len(call.operands) > 1 and " " not in call.operands[0].text:
        return execute(call)
    return run_shell_code(call, joined(call.operands[:1]), call.scope.on_host(RemoteHost(call.name), _WORKING_FOLDER))


def run_container(call: ProgramCall) -> Value:
    """`docker run`: only what is mounted outlasts the command."""
    scope, mounts, volumes = call.scope, [], []
    record_registries(call, call.arguments.operands[:1])
    for volume in call.arguments.values("volume"):
        bind = re.search(r"(?:src|source)=([^,]+),(?:dst|target|destination)=([^,]+)", volume.text)
        here, _, rest = (f"{bind[1]}:{bind[2]}" if bind else volume.text).partition(":")
        there, _, mode = rest.partition(":")
        if here[:1] in ("/", ".") and there and "ro" not in mode.split(",") and not scope.host:
            mounts.append((there, scope.absolute(here)))
        elif re.fullmatch(r"\w[\w.-]*", here) and there:
            volumes.append(there)
    return _run_inside(call, RemoteHost("a container", "ephemeral", tuple(mounts), tuple(volumes)))


def _run_inside(call: ProgramCall, host: RemoteHost) -> Value:
    scope = call.scope.on_host(host, call.arguments.text("workdir") or _WORKING_FOLDER)
    for setting in call.arguments.values("variable"):
        name, _, text = setting.text.partition("=")
        scope.variables[name] = setting.with_text(text)
    if script := call.arguments.value("script"):
        return run_shell_code(call, script, scope)
    words = [*(word for word in call.arguments.values("entrypoint") if word.text), *call.operands]
    return call.shell.run_command(words[1:] if words and words[0].text == "--" else words, scope)


def copy(call: ProgramCall) -> Value:
    """`scp`, `rsync` and the clouds' copy commands. With `mirrors`, what the source lacks is deleted."""
    if len(call.operands) < 2:
        return call.output()
    *sources, destination = call.operands
    local = [source for source in sources if not _REMOTE_PATH.match(source.text)]
    downloads = [contact(call, source) for source in sources if source not in local]
    remote = _REMOTE_PATH.match(destination.text)
    if any(".gitignore" in rule.text for rule in call.arguments.values("filter")):
        call.arguments.options.append(Option("--exclude-from", "exclusion_list", Value(".gitignore")))
    if remote:
        contact(call, destination, call.read_whole(local))
    elif downloads:
        _keep(call.scope, sources[0], destination, joined(downloads))
    else:
        files.copy(call)
    if call.has("mirrors") and "://" not in destination.text:
        _mirror(call, sources, destination, remote)
    return EMPTY


def transfer(call: ProgramCall) -> Value:
    """`sftp` and `ftp`, whose `put` commands come as a script."""
    batches = [call.scope.loaded(call.read([file])) for file in call.arguments.values("batch")]
    script = joined([*call.arguments.values("script"), *batches, call.scope.stdin or EMPTY], "\n")
    sent = call.read_whole([Value(name) for name in re.findall(r"\bm?put +(?:-\w+ +)*([^\s;]+)", script.text)])
    return joined([contact(call, address, sent) for address in call.operands[:1]])


def _keep(scope: ShellScope, source: Value, destination: Value, content: Value) -> None:
    path = scope.absolute(destination.text)
    if destination.text.endswith("/") or scope.kind(path) == "folder":
        path = posixpath.join(path, re.split(r"[/:]", source.text)[-1] or HOLE)
    paths.touch(scope, Value(path))
    paths.remember(scope, path, content)


def _mirror(call: ProgramCall, sources: list[Value], destination: Value, remote: re.Match[str] | None) -> None:
    for source in sources:
        below = "" if source.text.endswith(("/", ".")) or source.pattern else posixpath.basename(source.text)
        if remote:
            folder = posixpath.normpath(posixpath.join(REMOTE_HOME, remote[2].removeprefix("~/") or ".", below))
            call.scope.emit(Deletes(Target(folder, "contents", host=remote[1]), recursive=True))
        else:
            folder = posixpath.join(destination.text, below, "*")
            paths.delete(call.scope, Value(folder, destination.sources, folder), recursive=True)
