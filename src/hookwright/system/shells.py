"""Writes a command for a shell, splits one into words, and has a shell run one."""

from __future__ import annotations

import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from typing import Literal

from hookwright.system.posix import shell_argv

WindowsShell = Literal["bash", "cmd", "powershell"]

_PLAIN_ON_WINDOWS = r"[\w-][\w.:/~+-]*"


def argv_in(shell: str, windows_shell: WindowsShell, command: str, env: Mapping[str, str]) -> list[str]:
    """Where the wanted shell is missing, the system's own runs the command."""
    if sys.platform == "win32":
        from hookwright.system.win32 import find_program, git_bash

        if windows_shell == "bash" and (bash := git_bash(env)):
            return [bash, "-c", command]
        if windows_shell != "cmd" and (powershell := find_program("pwsh", env) or find_program("powershell", env)):
            return [powershell, "-NoProfile", "-Command", command]
    elif found := shutil.which(shell):
        return [found, "-c", command]
    return shell_argv(command)


def windows_command(words: Sequence[str], shell: WindowsShell) -> str:
    """Return a command that bash, cmd and PowerShell read alike. Only if there is none, quote for the one named."""
    words = [_plain_spelling(word) for word in words]
    quote = {"bash": shlex.quote, "cmd": '"{}"'.format, "powershell": _powershell_quote}[shell]
    quoted = [word if _is_plain(word) else quote(word) for word in words]
    # To PowerShell, a quoted program is a mere string.
    return " ".join(["&", *quoted] if shell == "powershell" and quoted != words else quoted)


def in_posix_quoting(command: str) -> str:
    """Restate a PowerShell call of `windows_command` for a POSIX lexer, and leave any other command as it is."""
    return command[2:].replace("''", "'\"'\"'") if command.startswith("& ") else command


def split_words(command: str, comments: str = "") -> list[str]:
    """Return the words and operators, or with unbalanced quotes whatever stands between spaces.

    Stored trust digests depend on exactly this parsing. Unlike a shell, `shlex` starts a comment inside a word too.
    """
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, comments
    try:
        return list(lexer)
    except ValueError:
        return command.split()


def _is_plain(word: str) -> bool:
    return re.fullmatch(_PLAIN_ON_WINDOWS, word) is not None


def _plain_spelling(word: str) -> str:
    word = word.replace("\\", "/")
    if sys.platform == "win32" and "/" in word and not _is_plain(word):
        from hookwright.system.win32 import short_name

        folder, _, name = word.rpartition("/")
        short = short_name(folder).replace("\\", "/") + f"/{name}"
        return short if _is_plain(short) else word
    return word


def _powershell_quote(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
