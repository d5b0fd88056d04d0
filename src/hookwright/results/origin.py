"""Where a result came from, as far as the call shows it."""

from __future__ import annotations

import re
from pathlib import Path

from msgspec import Struct

from hookwright.model.action import Fetch, McpCall, Read, Run, Search, Write
from hookwright.model.event import ToolCall
from hookwright.system.paths import absolute
from hookwright.workspace.project import Workspace

_MAX_COMMAND = 2000
_VIEWERS = frozenset(
    {
        "awk",
        "bat",
        "cat",
        "cd",
        "cut",
        "diff",
        "echo",
        "egrep",
        "find",
        "grep",
        "head",
        "jq",
        "less",
        "ls",
        "more",
        "nl",
    }
    | {"rg", "sed", "sort", "tail", "tr", "uniq", "wc", "xargs"}
)
_GIT_VIEWERS = frozenset({"blame", "diff", "grep"})
_QUOTED = r"'[^']*[\s|;&][^']*'|\"[^\"]*[\s|;&][^\"]*\"|\d?>&\d|2>\s*\S+"
_LIKE_A_FILE = r"[^-*?$<>][^*?$<>]*\.\w+|\.\w+|.*/\w+"


class Origin(Struct, frozen=True):
    name: str = ""
    """The file whose text this is, if it is just one."""
    outside: bool = False
    """Anything but the project's own files: the web, a server, a program's output, a file elsewhere."""


def origin_of(call: ToolCall, workspace: Workspace) -> Origin:
    files = files_shown(call)
    if files is None:
        return Origin(outside=True)
    name = workspace.name_of(files[0]) if len(set(files)) == 1 else ""
    return Origin(name, outside=not all(map(workspace.contains, files)))


def files_shown(call: ToolCall) -> list[Path] | None:
    """Return the files that a call names, if showing files is all that it does."""
    match call.actions:
        case (Read(path) | Search(path) | Write(path), *_):
            return [path]
        case (Run(command, cwd),) if len(command) <= _MAX_COMMAND:
            return _files_viewed(command, cwd)
    return None


def _files_viewed(command: str, cwd: Path) -> list[Path] | None:
    """Look at the words alone: this runs after every command, and a wrong guess only shifts the evidence needed."""
    files = []
    for part in re.split(r"[|;&\n]+", re.sub(_QUOTED, " ", command)):
        program, *words = [word.strip("'\"") for word in part.split()] or ["echo"]
        if program not in _VIEWERS and not (program == "git" and _GIT_VIEWERS.intersection(words[:2])):
            return None
        if program == "cd" and words:
            cwd = absolute(words[0], cwd)
        elif program != "echo":
            files += [absolute(word, cwd) for word in words if re.fullmatch(_LIKE_A_FILE, word)]
    return files


def common_name(call: ToolCall) -> str:
    """Name a tool as Claude Code would, so that one list of tools serves every host."""
    if call.name[:1].isupper() and call.name != "FetchURL":
        return call.name
    match call.actions:
        case (McpCall(server, tool),):
            return f"mcp__{server}__{tool}"
        case (Fetch(),):
            return "WebSearch" if "search" in call.name else "WebFetch"
        case (Run(),):
            return "Bash"
        case (Read(),):
            return "Read"
        case (Search(),):
            return "Grep"
    return ("Write" if "write" in call.name else "Edit") if call.changes_files else call.name
