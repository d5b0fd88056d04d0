"""Git's commands that throw work away, or put it somewhere safe first."""

from __future__ import annotations

import re
from pathlib import Path

from msgspec import structs

from hookwright.detect.shell import paths
from hookwright.detect.shell.call import Call
from hookwright.detect.shell.effects import DeletesBranch, Discards
from hookwright.detect.shell.programs.patches import touch_patched
from hookwright.detect.shell.programs.shells import run_shell_code
from hookwright.detect.shell.state import Scope
from hookwright.detect.shell.values import EMPTY, HOLE, Source, Value, joined, unknown
from hookwright.model.action import Delete, Move


def scope_of(call: Call) -> Scope:
    """Return the scope in which git works, after `-C` and `--work-tree`."""
    scope = call.scope.child()
    tree = [scope.variables["GIT_WORK_TREE"]] if "GIT_WORK_TREE" in scope.variables else []
    for folder in (*call.arguments.values("directory"), *tree):
        scope.cwd = scope.absolute(folder.text)
    return scope


def directory_of(call: Call) -> str:
    scope = scope_of(call)
    return "" if scope.host or HOLE in scope.cwd else scope.cwd


def _discard(call: Call, discards: Discards) -> None:
    findings, host = call.scope.findings, call.scope.host
    if (host and host.kind == "throwaway") or discards.directory in findings.clones:
        return
    if discards.directory in findings.saved:
        untracked = discards.untracked and not findings.saved[discards.directory]
        discards = structs.replace(discards, tracked=False, untracked=untracked)
    if discards.tracked or discards.untracked or discards.ignored:
        call.scope.emit(discards)


def _pathspecs(words: list[Value]) -> tuple[str, ...]:
    """What is not known of a path may be anything."""
    return tuple(word.text.replace(HOLE, "*") for word in words if word.text)


def _revert(call: Call, files: list[Value], *, keeps_staged: bool = False) -> None:
    pathspecs = [spec for file in files for spec in (file.listed.pathspecs if file.listed else _pathspecs([file]))]
    if pathspecs or not files:
        _discard(call, Discards(directory_of(call), tuple(pathspecs), tracked=True, keeps_staged=keeps_staged))
    scope = scope_of(call)
    for file in files:
        if scope.kind(scope.absolute(file.text)) == "file":
            paths.touch(scope, file)


def other(call: Call) -> Value | None:
    """Follow an alias that `-c` defines. Any other command that is not declared has no effect of note."""
    call.scope.findings.files_may_differ = True
    for setting in call.arguments.values("setting"):
        name, _, text = setting.text.partition("=")
        if call.operands and name == f"alias.{call.operands[0].text}":
            code = text[1:] if text.startswith("!") else f"git {text}"
            return run_shell_code(call, joined([setting.holding(code), *call.operands[1:]], " "), scope_of(call))
    return None


def reset(call: Call) -> None:
    if call.has("discards"):
        _revert(call, call.operands if call.subcommands == ("checkout-index",) else [])


def checkout(call: Call) -> None:
    operands, separator, scope = call.operands, call.arguments.separator, scope_of(call)
    scope.findings.files_may_differ = True
    if branch := call.arguments.text("branch"):
        scope.findings.branches.append(branch)
    if separator is not None:
        files = operands[separator:]
    elif branch or call.subcommands == ("switch",):
        files = []
    else:
        files = [word for word in operands if _names_files(scope, word)]
    if files and not call.has("careful"):
        _revert(call, files, keeps_staged=len(files) == len(operands))
    elif call.has("force"):
        _revert(call, [])


def _names_files(scope: Scope, word: Value) -> bool:
    """Tell a path from a branch."""
    if word.pattern or word.members or word.listed or word.text.startswith((":", ".")) or "*" in word.text:
        return True
    return word.known and scope.kind(scope.absolute(word.text)) in ("file", "folder")


def restore(call: Call) -> None:
    if call.operands and not call.has("careful") and (call.has("worktree") or not call.has("staged")):
        _revert(call, call.operands, keeps_staged=not call.has("staged") and not call.has("source"))


def clean(call: Call) -> None:
    if not call.has("force") and not call.has("setting"):
        return
    discards = Discards(
        directory_of(call),
        _pathspecs(call.operands) or (".",),
        untracked=not call.has("only_ignored"),
        ignored=call.has("ignored") or call.has("only_ignored"),
        folders=call.has("folders") or bool(call.operands),
        spared=tuple(pattern.text for pattern in call.arguments.values("spared")),
    )
    _discard(call, discards)


def remove(call: Call) -> None:
    if call.has("force"):
        _discard(call, Discards(directory_of(call), _pathspecs(call.operands), tracked=bool(call.operands)))
    for operand in call.operands:
        for path in paths.sure_paths(scope_of(call), operand):
            call.scope.act(Delete(Path(path)))


def move(call: Call) -> None:
    found = [path for operand in call.operands for path in paths.sure_paths(scope_of(call), operand)]
    for source in found[:-1]:
        into_folder = call.scope.kind(found[-1]) == "folder"
        call.scope.act(Move(Path(source), Path(found[-1], Path(source).name if into_folder else "")))


def add(call: Call) -> None:
    call.scope.findings.added_all |= any(operand.text == "." for operand in call.operands) or (
        call.has("all") and not call.operands
    )


def commit(call: Call) -> None:
    findings = call.scope.findings
    if (call.has("all") or findings.added_all) and not call.scope.unsure:
        findings.saved[directory_of(call)] = findings.added_all


def stash(call: Call) -> None:
    findings, action = call.scope.findings, call.operands[0].text if call.operands else "push"
    if action in ("pop", "apply"):
        findings.saved.pop(directory_of(call), None)
    elif (action == "save" or (action == "push" and len(call.operands) < 2)) and not (
        call.scope.unsure or call.has("partial")
    ):
        findings.saved[directory_of(call)] = call.has("untracked")


def branch(call: Call) -> None:
    findings = call.scope.findings
    if call.has("force_delete") or (call.has("delete") and call.has("force")):
        for name in call.operands if not call.has("remotes") else ():
            if name.text not in findings.branches and not _are_merged(name):
                call.scope.emit(DeletesBranch(directory_of(call), name.text))


def _are_merged(names: Value) -> bool:
    return any(re.match(r"git branch (\S+ )?--merged", command) for command in names.names(Source.OUTPUT))


def remove_worktree(call: Call) -> None:
    if call.has("force") and call.operands:
        scope = scope_of(call)
        path = scope.absolute(call.operands[0].text)
        if scope.kind(path) != "missing":
            _discard(call, Discards("" if scope.host or HOLE in path else path, tracked=True, untracked=True))


def apply(call: Call) -> None:
    """`git diff | git apply -R` is a discard."""
    stdin = call.scope.stdin
    touch_patched(scope_of(call), call.read(call.operands))
    if call.has("reverse") and stdin and {"git diff", "git diff HEAD"} & set(stdin.names(Source.OUTPUT)):
        _revert(call, [])


def show(call: Call) -> Value | None:
    versions = [operand for operand in call.operands if ":" in operand.text]
    return unknown(Source.COMMITTED, inputs=[call.output()]) if versions else None


def top_level(call: Call) -> Value | None:
    project = call.scope.findings.surroundings.project
    inside = (directory_of(call) + "/").startswith(project + "/")
    return Value(project + "\n") if call.has("top") and inside else None


def list_files(call: Call) -> Value:
    """Names of files that git lists stand for all of their kind, which the work tree is asked about."""
    if call.has("deleted"):
        return Value(HOLE, call.output().origins, items=(EMPTY,))
    start = 0 if call.subcommands == ("ls-files",) else call.arguments.separator
    selection = Discards(
        directory_of(call),
        _pathspecs([] if start is None else call.operands[start:]) or (".",),
        tracked=not call.has("others"),
        untracked=(call.has("others") and not call.has("ignored")) or call.subcommands == ("status",),
        ignored=call.has("ignored") or (call.has("others") and not call.has("standard")),
    )
    return Value(HOLE, call.output().origins, items=(Value(HOLE, listed=selection),))


def rebase(call: Call) -> None:
    for script in call.arguments.values("script"):
        run_shell_code(call, script, scope_of(call))


def run_inside(call: Call) -> Value:
    scope = scope_of(call)
    scope.cwd = HOLE if "submodule" in call.subcommands else scope.cwd
    return run_shell_code(call, joined(call.operands, " "), scope)
