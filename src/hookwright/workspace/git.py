"""Runs git without taking its locks, using the network or running a command that the repository configured."""

from __future__ import annotations

import io
import math
import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from hookwright.model.finding import UninspectableError
from hookwright.model.limits import MAX_FILE_BYTES
from hookwright.system import worktrees
from hookwright.system.files import read_bytes
from hookwright.system.paths import IS_WINDOWS, RealEntries, absolute, exists, find_upwards, real
from hookwright.system.posix import is_own

_NO_COMMANDS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "diff.ignoreSubmodules": "dirty",
    "status.submoduleSummary": "false",
    "submodule.recurse": "false",
}
_QUIET = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "LC_ALL": "C",
}
_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_RUNS_NO_FILTERS = frozenset(
    {"bundle", "cat-file", "check-ignore", "config", "for-each-ref", "ls-tree", "rev-list", "rev-parse", "show-ref"}
)
_NOT_PLAIN = rb"(?i)\[\s*(filter|include)|worktreeconfig|worktree\s*="
_IGNORED = "!!"
_FOUND_ON_DISK = "M?!"
_TIMEOUT_SECONDS = 120.0
_MAX_OUTPUT_BYTES = 64 * MAX_FILE_BYTES
_SUBMODULE_MODE = b"160000"


class GitError(UninspectableError):
    """Git is missing, failed or took too long."""


class StatusEntry(Struct, frozen=True):
    """One file of `git status`. The two letters are git's own; both are "?" for an untracked file."""

    path: Path
    staged: str
    unstaged: str
    renamed_from: Path | None = None

    @property
    def untracked(self) -> bool:
        return self.staged == "?"


class Repository:
    """A work tree. Results are cached, so make a new one for each event."""

    def __init__(self, root: Path, env: Mapping[str, str], deadline: float = math.inf) -> None:
        self.root, self._env, self._deadline = root, env, deadline
        self.index_file: str | None = None
        """Set it to the caller's GIT_INDEX_FILE inside a git hook."""

    @classmethod
    def around(cls, path: Path, env: Mapping[str, str], deadline: float = math.inf) -> Repository | None:
        """Find the work tree that holds a path, without starting git."""
        root = find_upwards(path, [".git"])
        return cls(root, env, deadline) if root else None

    def run(
        self, *arguments: str, stdin: bytes = b"", accept: tuple[int, ...] = (0,), limit: int = _MAX_OUTPUT_BYTES
    ) -> bytes:
        """Return the output of a subcommand. Give `diff`, `log` and `show` `--no-ext-diff --no-textconv`."""
        from hookwright.system.process import run

        only_lists = arguments[0] == "ls-files" and not {"-m", "--modified", "--eol"} & set(arguments)
        if only_lists or arguments[0] in _RUNS_NO_FILTERS:
            env = self._environment(_NO_COMMANDS)
        elif self._has_plain_config:
            # Named, so that git cannot pass over a damaged one and find another repository, with another config.
            # It would then take the folder of a `-C` for the top of the work tree, so that is named too.
            named = {"GIT_DIR": os.path.join(self.root, ".git"), "GIT_WORK_TREE": str(self.root)}
            env = self._environment(_NO_COMMANDS) | named
        else:
            env = self._environment(_NO_COMMANDS | self._no_filters)
        timeout = min(self._deadline - time.monotonic(), _TIMEOUT_SECONDS)
        try:
            done = run(["git", *arguments], cwd=self.root, env=env, timeout=timeout, stdin=stdin, max_output=limit)
        except (OSError, ValueError):
            raise GitError("git could not be started") from None
        if done.exit_code not in accept or done.overflowed:
            raise GitError(f"git {arguments[0]} {'took too long' if done.timed_out else 'failed'}")
        return done.stdout

    def _environment(self, settings: Mapping[str, str]) -> dict[str, str]:
        env = {k: v for k, v in self._env.items() if not k.startswith("GIT_") or k in _KEPT_VARIABLES} | _QUIET
        # A relative entry, such as node_modules/.bin, would find a `git` of the repository's own.
        env["PATH"] = os.pathsep.join(filter(os.path.isabs, os.get_exec_path(env))) or os.defpath
        if self.index_file:
            env["GIT_INDEX_FILE"] = self.index_file
        env["GIT_CONFIG_COUNT"] = str(len(settings))
        for number, (key, value) in enumerate(settings.items()):
            env[f"GIT_CONFIG_KEY_{number}"], env[f"GIT_CONFIG_VALUE_{number}"] = key, value
        return env

    @cached_property
    def _has_plain_config(self) -> bool:
        """Say, without a process, that the repository is this user's and its one config sets no filter or work tree."""
        folder = self.root / ".git"
        config = read_bytes(f"{folder}/config")
        if config is None or re.search(_NOT_PLAIN, config) or exists(f"{folder}/commondir"):
            return False
        with suppress(OSError):
            return is_own(self.root) and is_own(folder)
        return False

    @cached_property
    def _no_filters(self) -> dict[str, str]:
        """Even `git status` runs a repository's clean filters."""
        listed = self.run("config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\.", accept=(0, 1))
        fields = os.fsdecode(listed).split("\0")
        keys = [key for scope, key in zip(fields[::2], fields[1::2], strict=False) if scope not in ("global", "system")]
        blank = {"clean": "", "smudge": "", "process": "", "required": "false"}
        return {f"{key.rpartition('.')[0]}.{name}": value for key in keys for name, value in blank.items()}

    def paths(self, *arguments: str, stdin: bytes = b"", accept: tuple[int, ...] = (0,)) -> list[Path]:
        """Run a subcommand that prints NUL-separated paths."""
        listed = self.run(*arguments, stdin=stdin, accept=accept)
        return [self.root / os.fsdecode(name) for name in listed.split(b"\0") if name]

    @cached_property
    def _status(self) -> list[tuple[str, str, str]]:
        """Git's two letters, the name, and the name before a rename."""
        options = ("--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty")
        entries = iter(os.fsdecode(self.run("status", "--porcelain", "-z", *options)).split("\0")[:-1])
        return [(e[:2], e[3:].rstrip("/"), next(entries) if e[0] in "RC" or e[1] in "RC" else "") for e in entries]

    @cached_property
    def changes(self) -> list[StatusEntry]:
        """Every file that differs from HEAD or is untracked, inside submodules too. Ignored files are left out."""
        changes = [
            StatusEntry(self.root / name, state[0], state[1], self.root / source if source else None)
            for state, name, source in self._status
            if state != _IGNORED
        ]
        # Git would enter submodules by itself, but under their own config.
        return changes + [change for submodule in self.submodules for change in submodule.changes]

    def uncommitted_paths(self, *, ignored: bool) -> dict[str, str]:
        """Map the paths of `changes`, then what the ignore patterns name, to their `real_entry`. Strings cost less."""
        paths = self._resolved(entry for entry in self._status if entry[0] != _IGNORED)
        for submodule in self.submodules:
            paths |= submodule.uncommitted_paths(ignored=False)
        return paths | self._resolved(entry for entry in self._status if entry[0] == _IGNORED) if ignored else paths

    def _resolved(self, entries: Iterable[tuple[str, str, str]]) -> dict[str, str]:
        root, real_root, resolve = os.path.join(self.root, ""), os.path.join(real(self.root), ""), RealEntries()
        # Git follows no link, so there is none on the way to a file that it has just found.
        return {
            root + name: real_root + name if state[1] in _FOUND_ON_DISK and not IS_WINDOWS else resolve(root + name)
            for state, name, _ in entries
        }

    def head(self) -> str:
        """Return HEAD's commit id, or "" before the first commit."""
        return self.run("rev-parse", "--quiet", "--verify", "HEAD", accept=(0, 1)).decode().strip()

    def tip_of(self, branch: str) -> str:
        """Return a local branch's commit id. Raises `GitError` if there is no such branch."""
        return self.run("rev-parse", "--verify", f"refs/heads/{branch}").decode().strip()

    def committed_since(self, commit: str) -> list[Path]:
        """Return the files that differ between a commit and HEAD. With no commit, all files of HEAD."""
        head = self.head()
        if head in (commit, ""):
            return []
        if not commit.isalnum():
            return self.paths("ls-tree", "-r", "-z", "--name-only", head)
        return self.paths("diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, head)

    @cached_property
    def submodules(self) -> list[Repository]:
        if not exists(self.root / ".gitmodules"):
            return []
        entries = self.run("ls-files", "-z", "--stage").split(b"\0")
        roots = [self.root / os.fsdecode(e.partition(b"\t")[2]) for e in entries if e.startswith(_SUBMODULE_MODE)]
        present = [root for root in roots if not root.is_symlink() and exists(root / ".git")]
        return [Repository(root, self._env, self._deadline) for root in present]

    @cached_property
    def ignored_entries(self) -> set[Path]:
        """Ignored files such as `.env`, and ignored folders without what lies in them."""
        return set(self.paths("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))

    def ignored(self, paths: Iterable[Path]) -> set[Path]:
        """Return those of the paths that git ignores. A tracked file is never ignored."""
        names = b"".join(os.fsencode(path) + b"\0" for path in paths)
        return set(self.paths("check-ignore", "-z", "--stdin", stdin=names, accept=(0, 1))) if names else set()

    def content(self, path: Path, revision: str = "HEAD") -> bytes | None:
        """Return a file as committed, or with an empty revision as staged. None if it is not there, or is huge."""
        return self.contents([path], revision)[0]

    def contents(self, paths: list[Path], revision: str = "HEAD") -> list[bytes | None]:
        return self.blobs([f"{revision}:./{path.relative_to(self.root).as_posix()}" for path in paths])

    def blobs(self, names: Iterable[str]) -> list[bytes | None]:
        """Return the content for each object id or `revision:path`. None if it is not there, or is huge."""
        asked = b"".join(self._on_one_line(os.fsencode(name)) + b"\n" for name in names)
        listed = [line.split() for line in self.run("cat-file", "--batch-check", stdin=asked).split(b"\n")[:-1]]
        sizes = [
            int(row[2]) if len(row) == 3 and row[1] == b"blob" and row[2].isdigit() else math.inf for row in listed
        ]
        wanted = b"".join(row[0] + b"\n" for row, size in zip(listed, sizes, strict=True) if size <= MAX_FILE_BYTES)
        stream = io.BytesIO(self.run("cat-file", "--batch", stdin=wanted) if wanted else b"")

        def next_blob(size: int) -> bytes:
            stream.readline()
            return stream.read(size + 1)[:-1]

        return [next_blob(int(size)) if size <= MAX_FILE_BYTES else None for size in sizes]

    def _on_one_line(self, name: bytes) -> bytes:
        """Before git 2.38 a batch takes no name with a line end in it, so ask for its object's id."""
        if b"\n" not in name and not name.endswith(b"\r"):
            return name
        return self.run("rev-parse", "--quiet", "--verify", os.fsdecode(name), accept=(0, 1)).strip()

    @cached_property
    def remotes(self) -> dict[str, list[str]]:
        """The fetch and push addresses of each remote. Empty if git fails."""
        remotes: dict[str, list[str]] = {}
        with suppress(GitError):
            listed = self.run("config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$", accept=(0, 1))
            for entry in filter(None, listed.decode(errors="replace").split("\0")):
                key, _, address = entry.partition("\n")
                remotes.setdefault(key.removeprefix("remote.").rpartition(".")[0], []).append(address)
        return remotes

    def grep(
        self, text: str, revision: str, excluded_folders: Iterable[str], excluded_paths: Iterable[str] = ()
    ) -> str:
        """Return the lines of a revision's text files that hold a text, in any letter case."""
        excluded = [f":(exclude,glob)**/{folder}/**" for folder in excluded_folders]
        excluded += [f":(exclude,literal){path}" for path in excluded_paths]
        search = ["grep", "--no-textconv", "--no-color", "-hIiF", "-e", text, revision, "--", *excluded]
        return self.run(*search, accept=(0, 1)).decode(errors="replace")

    @cached_property
    def git_dir(self) -> Path:
        return worktrees.git_dir(self.root)

    @cached_property
    def common_dir(self) -> Path:
        """The git folder that all work trees of the repository share."""
        return worktrees.common_dir(self.root)

    @cached_property
    def hooks_folder(self) -> Path:
        """Where git looks for hooks, by `core.hooksPath` or by default."""
        # The last value is the one that `run` itself sets.
        values = self.run("config", "-z", "--path", "--get-all", "core.hooksPath").split(b"\0")[:-2]
        return absolute(os.fsdecode(values[-1]), self.root) if values else self.common_dir / "hooks"

    @cached_property
    def main_clone(self) -> Repository | None:
        """The main work tree, if this is a linked one."""
        if self.common_dir == self.git_dir or self.common_dir.name != ".git":
            return None
        return Repository(self.common_dir.parent, self._env, self._deadline)
