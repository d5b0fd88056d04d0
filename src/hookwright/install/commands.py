"""Builds the commands that go into hook settings, and recognises them again."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from hookwright.engine.request import Overrides
from hookwright.resident.launcher import hook_program, python_relay
from hookwright.resident.relay import scripts_folder
from hookwright.system.options import GLOBAL_OPTIONS, command_in
from hookwright.system.paths import IS_WINDOWS
from hookwright.system.shells import WindowsShell, in_posix_quoting, split_words, windows_command

NAME = "hookwright"
NOT_INSTALLED = "Hookwright is not on your PATH, so nothing is guarded here. Install it to switch the guard on."
NOT_IN_SANDBOX = (
    "Hookwright cannot run in this sandbox, so nothing is guarded here. Install it in the image, and use init --shared."
)

_IF_INSTALLED = f"if command -v {NAME} >/dev/null 2>&1; then"
_OUR_PROGRAM = re.compile(r"(?:^|[/\\])hookwright(?:-relay)?(?:\.exe)?$|^from hookwright\.cli import main\b")
_GLOBAL_OPTION = re.compile(rf"""\s(?:{"|".join(GLOBAL_OPTIONS)})[= ](?:'[^']*'|"[^"]*"|[^\s'"])+""")
_SANDBOX_FALLBACK = re.compile(r""" \|\| \{ s=\$\?; \[ -n "\$\w+" ] \|\| exit \$s; echo '[^']*'; }$""")
_OTHERWISE = re.compile(r"(?:; else echo '[^']*')?; fi$")
_ROLES = {"hook": "hook", "hook-run": "hook", "record": "record"}
_CHAINING = frozenset({";", "&&", "||", "|", "&"})
_IDLE_PROGRAMS = frozenset({":", "true", "false", "exit", "echo", "cat", "cd", "sleep"})

VCP, WORKFLOWHOOKER, PLUGIN_KIT = "VCP", "WorkflowHooker", "plugin-kit's recorder"
_PREDECESSORS = {
    VCP: r"/vcp/(?:\S*/)?hooks/|[/\s](?:security-gate|security-context|test-quality-warning|stop-reminder)\.ts\b",
    WORKFLOWHOOKER: r"\bworkflowhooker\b.*\bhook-run\b",
    PLUGIN_KIT: r"\bplugin-kit\b\S*\s+record\b",
}


class HookCommand(Struct, frozen=True):
    """How one file calls us: by this installation's path, or portably by name."""

    overrides: Overrides = Overrides()
    portable: bool = False

    def options(self) -> list[str]:
        given = self.overrides
        values = (given.config, given.state_dir, given.project_dir, given.session_id)
        pairs = [] if self.portable else zip(GLOBAL_OPTIONS, values, strict=True)
        return [word for option, value in pairs if value for word in (option, str(value))]

    def hook_words(self, *arguments: str) -> list[str]:
        return [*([NAME] if self.portable else hook_program()), *arguments, *self.options()]

    def program(self, windows_shell: WindowsShell = "bash") -> str:
        """Return the prefix for subcommands other than `hook` and `record`."""
        return joined([*([NAME] if self.portable else _command_line_program()), *self.options()], windows_shell)


def joined(words: list[str], windows_shell: WindowsShell) -> str:
    return windows_command(words, windows_shell) if IS_WINDOWS else shlex.join(words)


def if_installed(command: str, otherwise: str = "") -> str:
    return f"{_IF_INSTALLED} {command}; {otherwise and f'else {otherwise}; '}fi"


def with_fallback(command: str, sandbox_variable: str, reply: str = "{}") -> str:
    """Fail open inside a host's sandbox, which may lack our program. Outside it, a failure stays a failure."""
    if not sandbox_variable or IS_WINDOWS:
        return command
    return f"""{command} || {{ s=$?; [ -n "${sandbox_variable}" ] || exit $s; echo {shlex.quote(reply)}; }}"""


def without_fallback(command: str) -> str:
    return _SANDBOX_FALLBACK.sub("", command)


def is_portable(command: str) -> bool:
    return _IF_INSTALLED in command


def is_missing(program: str, env: Mapping[str, str]) -> bool:
    is_plain = program == NAME or os.path.isabs(program)  # Other shell text can only be tested by running it.
    return is_plain and not shutil.which(program, path=env.get("PATH", os.defpath))


def _command_line_program() -> list[str]:
    script = Path(scripts_folder(), NAME)
    return [str(script)] if os.access(script, os.X_OK) and not IS_WINDOWS else python_relay()


def words_of(command: str) -> list[str]:
    return split_words(in_posix_quoting(command))


@lru_cache(maxsize=256)
def role_of(command: str) -> str | None:
    """Return "hook" or "record" for a command of ours, from whichever installation, and None for any other."""
    words = words_of(command) if NAME in command else []
    called = (command_in(words[index + 1 :]) for index, word in enumerate(words) if _OUR_PROGRAM.search(word))
    return next((_ROLES[name] for name in called if name in _ROLES), None)


@lru_cache(maxsize=256)
def is_chained(command: str) -> bool:
    """Say whether a command chains several programs. Taking it out would then take somebody else's with it."""
    words = words_of(without_fallback(command).strip().replace("\n", " ; "))
    programs = {word for before, word in pairwise([";", *words]) if before in _CHAINING}
    is_just_portable = command.startswith(_IF_INSTALLED) and command.endswith("; fi")
    return not is_just_portable and len(programs - _IDLE_PROGRAMS) > 1


def own_role(command: str) -> str | None:
    """The role of a command that is ours alone, and so ours to edit."""
    role = role_of(command)
    return None if role is None or is_chained(command) else role


def recorder_arguments(command: str) -> str:
    """Return, as shell text, what a command gives to our recorder or to plugin-kit's, less the global options."""
    found = re.search(r"\srecord(\s.*)", _GLOBAL_OPTION.sub("", _OTHERWISE.sub("", without_fallback(command))))
    return found[1].strip() if found else ""


def predecessor_of(command: str) -> str | None:
    """Name the tool that we replace, if a command runs one."""
    if role_of(command):
        return None
    return next((name for name, pattern in _PREDECESSORS.items() if re.search(pattern, command)), None)
