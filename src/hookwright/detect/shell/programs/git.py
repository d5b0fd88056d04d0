"""Git commands that discard work, or save it first."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import Literal

from msgspec.structs import replace

from hookwright.detect.effects import (
    HOLE,
    Deletes,
    DeletesBranch,
    Discards,
    Keeps,
    Moves,
    Resource,
    SourceKind,
    Target,
    Unstashes,
    Writes,
)
from hookwright.detect.shell import paths
from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.programs.patches import apply_diff
from hookwright.detect.shell.programs.shells import run_shell_code
from hookwright.detect.shell.state import ShellScope
from hookwright.detect.shell.values import EMPTY, Value, joined, unknown
from hookwright.rules.shell import names
from hookwright.system.paths import folders_above


def scope_of(call: ProgramCall) -> ShellScope:
    """Return the scope in which git works, after `-C` and `--work-tree`."""
    scope = call.scope.child()
    tree = [scope.variables["GIT_WORK_TREE"]] if "GIT_WORK_TREE" in scope.variables else []
    for folder in (*call.arguments.values("directory"), *tree):
        scope.cwd = scope.absolute(folder.text)
    return scope


def directory_of(call: ProgramCall) -> str:
    """Return the folder of this machine in which git works, or nothing."""
    scope = scope_of(call)
    return "" if HOLE in scope.cwd else scope.local(scope.cwd) or ""


def own_repository(call: ProgramCall) -> Resource | None:
    """Return the repository, unless the command uses another's git directory, as a linked work tree does."""
    directory = directory_of(call)
    is_own = directory and call.scope.kind(directory + "/.git") != "file" and not _has_other_git_dir(call)
    return Resource("repository", directory) if is_own else None


def _has_other_git_dir(call: ProgramCall) -> bool:
    return call.has("records") or "GIT_DIR" in call.scope.variables


def _discard(call: ProgramCall, discards: Discards) -> None:
    if not _is_new(call, discards.directory) and (discards.tracked or discards.untracked or discards.ignored):
        call.scope.emit(discards)


def _is_new(call: ProgramCall, directory: str) -> bool:
    """Return whether the line itself made the repository."""
    shared, host = call.scope.shared, call.scope.host
    if not directory:
        return host is not None and host.kind == "ephemeral"
    made = directory in shared.clones or directory + "/.git" in shared.folders
    return made and shared.environment.kind(directory + "/.git") in ("missing", "unknown")


def init(call: ProgramCall) -> None:
    scope = scope_of(call)
    folder = scope.absolute(call.operands[0].text if call.operands else ".")
    if scope.environment.kind(folder) == "missing":
        scope.shared.folders |= {folder, folder + "/.git"}


def _pathspecs(words: list[Value]) -> tuple[str, ...]:
    """What is not known of a path may be anything."""
    return tuple(word.text.replace(HOLE, "*") for word in words if word.text)


def _listed(call: ProgramCall) -> list[Value]:
    """Return the paths of `--pathspec-from-file`."""
    scope = scope_of(call)
    lists = [scope.loaded(paths.read(scope, file)) for file in call.arguments.values("list")]
    return [line.with_text(line.text.rstrip("\r")) for text in lists for line in text.lines()]


def _revert(call: ProgramCall, files: list[Value], *, keeps_staged: bool = False) -> None:
    pathspecs = [spec for file in files for spec in (file.listed.pathspecs if file.listed else _pathspecs([file]))]
    if pathspecs or not files:
        discards = Discards(directory_of(call), tuple(pathspecs), tracked=True, keeps_staged=keeps_staged)
        _discard(call, replace(discards, spares_conflicts=call.has("side")))
    scope = scope_of(call)
    for file in files:
        if scope.kind(scope.absolute(file.text)) in ("file", "folder") and file.text != ".":
            paths.touch(scope, file)


def other(call: ProgramCall) -> Value | None:
    """Follow an alias. Any other command that is not declared has no effect of note."""
    scope, name = scope_of(call), call.operands[0].text.lower() if call.operands else ""
    scope.shared.files_unknown = True
    if name in names("git_commands") or f"git {name}" in scope.calling or not (alias := _alias(call, scope, name)):
        return None
    start = next(index for index, word in enumerate(call.words) if word is call.operands[0])
    scope.calling, scope.parameters = (*scope.calling, f"git {name}"), (EMPTY, *call.words[start + 1 :])
    code = alias.text[1:] if alias.text.startswith("!") else f"git {alias.text}"
    return run_shell_code(call, alias.with_text(code + ' "$@"'), scope)


def _alias(call: ProgramCall, scope: ShellScope, name: str) -> Value | None:
    for setting in reversed(call.arguments.values("setting")):
        if setting.text.startswith(f"alias.{name}="):
            return setting.with_text(setting.text.partition("=")[2])
    if name in scope.shared.git_aliases:
        return scope.shared.git_aliases[name]
    own = [f"{folder}/.git/config" for folder in folders_above(scope.cwd) if scope.kind(f"{folder}/.git") == "folder"]
    for file in (*own[:1], f"{scope.home}/.gitconfig", f"{scope.home}/.config/git/config"):
        text = scope.loaded(scope.content(file)).text.replace("\\\n", "")
        section = "\n".join(re.findall(r"(?im)^[ \t]*\[alias\](.*(?:\n(?![ \t]*\[).*)*+)", text))
        if found := re.findall(rf"(?im)^[ \t]*{re.escape(name)}[ \t]*=[ \t]*(.*)", section):
            scope.script = file
            return Value(re.sub(r'\\(.)|"', r"\1", found[-1]))
    return None


def reset(call: ProgramCall) -> None:
    call.scope.shared.staged = []
    if call.has("discards"):
        _revert(call, call.operands if call.subcommands == ("checkout-index",) else [])


def checkout(call: ProgramCall) -> None:
    operands, separator, scope = call.operands, call.arguments.separator, scope_of(call)
    scope.shared.files_unknown = True
    if replaced := call.arguments.text("replaced"):
        _replace_branch(call, replaced, operands[:1])
    if branch := replaced or call.arguments.text("branch"):
        scope.shared.branches.append(branch)
    if listed := _listed(call):
        files, operands = listed, [*operands, *listed]
    elif separator is not None:
        files = operands[separator:]
    elif branch or call.subcommands == ("switch",):
        files = []
    else:
        files = [word for word in operands if _names_files(scope, word)]
    if files and not call.has("careful"):
        _revert(call, files, keeps_staged=len(files) == len(operands))
    elif call.has("force"):
        _revert(call, [])


def _names_files(scope: ShellScope, word: Value) -> bool:
    """Tell a path from a branch."""
    if word.pattern or word.members or word.listed or word.text.startswith((":", ".")) or "*" in word.text:
        return True
    return word.known and scope.kind(scope.absolute(word.text)) in ("file", "folder")


def restore(call: ProgramCall) -> None:
    files = _listed(call) or call.operands
    if files and not call.has("careful") and (call.has("worktree") or not call.has("staged")):
        _revert(call, files, keeps_staged=not call.has("staged") and not call.has("source"))


def clean(call: ProgramCall) -> None:
    if not call.has("force") and not call.has("setting"):
        return
    patterns = [pattern.text for pattern in call.arguments.values("spared")]
    ignores, unignores = [p for p in patterns if p[:1] != "!"], [p[1:] for p in patterns if p[:1] == "!"]
    # `-e` adds to the ignore rules. With `-X`, what is ignored goes, so a pattern means the opposite.
    spared, added = (unignores, ignores) if call.has("only_ignored") else (ignores, unignores)
    discards = Discards(
        directory_of(call),
        _pathspecs(call.operands) or (".",),
        untracked=not call.has("only_ignored"),
        ignored=call.has("ignored") or call.has("only_ignored"),
        folders=call.has("folders") or bool(call.operands),
        spared=tuple(spared),
    )
    _discard(call, discards)
    for name in (pattern.strip("/") for pattern in added):
        pathspecs = (f":(glob)**/{name}", f":(glob)**/{name}/**")
        _discard(call, replace(discards, pathspecs=pathspecs, untracked=True, ignored=True, folders=True, spared=()))


def remove(call: ProgramCall) -> None:
    scope, files = scope_of(call), _listed(call) or call.operands
    if call.has("force"):
        _discard(call, Discards(directory_of(call), _pathspecs(files), tracked=bool(files)))
    for file in files:
        found = paths.target(scope, file)
        if found.extent == "itself" and scope.kind(f"{found.path}/.git") == "folder":
            found = paths.work_tree(scope, found.path)
        scope.emit(Deletes(found, recoverable=True))


def move(call: ProgramCall) -> None:
    found = [path for operand in call.operands for path in paths.known_paths(scope_of(call), operand)]
    for source in found[:-1]:
        into_folder = call.scope.kind(found[-1]) == "folder"
        destination = PurePosixPath(found[-1], PurePosixPath(source).name if into_folder else "")
        call.scope.emit(Moves(Target(source), str(destination)))
        if call.has("force"):
            call.scope.emit(Writes(Target(str(destination)), replaces=True, source=source))


def _keeps(
    call: ProgramCall, files: list[Value], how: Literal["commit", "stash"], *, untracked: bool, ignored: bool = False
) -> list[Keeps]:
    """Without files, the whole repository is meant."""
    kept = [path for file in files for path in paths.known_paths(scope_of(call), file)] if files else ["/"]
    directory = directory_of(call)
    return [
        Keeps(path, how, directory, untracked, ignored) for path in kept if directory and not call.scope.conditional
    ]


def add(call: ProgramCall) -> None:
    if call.operands or call.has("all") or call.has("tracked"):
        call.scope.shared.staged += _keeps(call, call.operands, "commit", untracked=not call.has("tracked"))
    if call.has("force") and not call.has("tracked"):
        from hookwright.detect.shell.folders import credentials_at

        scope = scope_of(call)
        for operand in call.operands or [Value(".")] * call.has("all"):
            for file in (file for path in paths.known_paths(scope, operand) for file in credentials_at(scope, path)):
                scope.hazard("git/stage-credentials", Resource("path", file))


def commit(call: ProgramCall) -> None:
    shared = call.scope.shared
    if call.operands or call.has("all"):
        shared.effects += _keeps(call, call.operands, "commit", untracked=False)
    if not call.operands and not call.scope.conditional:
        shared.effects += shared.staged
        shared.staged = []


def stash(call: ProgramCall) -> None:
    has_action = call.operands and call.arguments.separator != 0
    action, files = (call.operands[0].text, call.operands[1:]) if has_action else ("push", call.operands)
    if action in ("pop", "apply", "branch"):
        call.scope.emit(Unstashes())
    elif action in ("push", "save") and not call.has("partial"):
        files = files if action == "push" else []
        untracked = call.has("untracked") or call.has("all")
        call.scope.shared.effects += _keeps(call, files, "stash", untracked=untracked, ignored=call.has("all"))


def branch(call: ProgramCall) -> None:
    shared = call.scope.shared
    if call.has("force_delete") or (call.has("delete") and call.has("force")):
        for name in call.operands if not call.has("remotes") else ():
            if name.text not in shared.branches and not _are_merged(name) and not _is_new(call, directory_of(call)):
                call.scope.emit(DeletesBranch(directory_of(call), name.text))
    elif call.operands and (call.has("force_rename") or (call.has("rename") and call.has("force"))):
        _replace_branch(call, call.operands[-1].text, [])
    elif call.operands and call.has("force"):
        _replace_branch(call, call.operands[0].text, call.operands[1:])


def _replace_branch(call: ProgramCall, name: str, start: list[Value]) -> None:
    directory = directory_of(call)
    if directory and HOLE not in name and name not in [word.text for word in start] and not _is_new(call, directory):
        call.scope.emit(DeletesBranch(directory, name, replaces=True))


def _are_merged(branches: Value) -> bool:
    return any(re.match(r"git branch (\S+ )?--merged", command) for command in branches.names(SourceKind.OUTPUT))


def remove_worktree(call: ProgramCall) -> None:
    if call.has("force") and call.operands:
        scope = scope_of(call)
        path = scope.absolute(call.operands[0].text)
        if scope.kind(path) != "missing":
            _discard(call, Discards("" if scope.host or HOLE in path else path, tracked=True, untracked=True))


def apply(call: ProgramCall) -> None:
    apply_diff(call, scope_of(call), call.read(call.operands))


def show(call: ProgramCall) -> Value | None:
    versions = [operand for operand in call.operands if ":" in operand.text]
    is_committed = versions or (call.subcommands == ("archive",) and not call.has("apart"))
    return unknown(SourceKind.COMMITTED, inputs=[call.output()]) if is_committed else None


def top_level(call: ProgramCall) -> Value | None:
    project = call.scope.environment.project
    inside = (directory_of(call) + "/").startswith(project + "/")
    return Value(project + "\n") if call.has("top") and inside else None


def list_files(call: ProgramCall) -> Value:
    """Names of files that git lists stand for all of their kind, which the work tree is asked about."""
    if call.has("deleted"):
        return Value(HOLE, call.output().sources, items=(EMPTY,))
    start = 0 if call.subcommands == ("ls-files",) else call.arguments.separator
    selection = Discards(
        directory_of(call),
        _pathspecs([] if start is None else call.operands[start:]) or (".",),
        tracked=not call.has("others"),
        untracked=(call.has("others") and not call.has("ignored")) or call.subcommands == ("status",),
        ignored=call.has("ignored") or (call.has("others") and not call.has("standard")),
    )
    return Value(HOLE, call.output().sources, items=(Value(HOLE, listed=selection),))


def rebase(call: ProgramCall) -> None:
    for script in call.arguments.values("script"):
        run_shell_code(call, script, scope_of(call))


def run_inside(call: ProgramCall) -> Value:
    scope = scope_of(call)
    scope.cwd = HOLE if "submodule" in call.subcommands else scope.cwd
    return run_shell_code(call, joined(call.operands, " "), scope)
