"""Whatever is specific to a host is in its package."""

import re
from pathlib import Path

import hookwright
from hookwright.hosts import AGENTS

SOURCE = Path(hookwright.__file__).parent

# Names in the formats of the tools that we replace, names in help texts, and words that only look like one.
ALLOWED = {
    "config/formats.py": r"claude_settings|Claude Code",
    "config/layers.py": r"claude_settings|_CLAUDE_FILES|\.claude/settings",
    "config/dependencies.py": r"CLAUDE_PROJECT_DIR",
    "detect/hidden/office/elements.py": r'"pi": 12',  # A unit of length.
    "detect/injection/intent.py": r"\|claude\|",  # A speaker's label in chat logs.
    "detect/secrets/terminal.py": r"(?i)cursor",
    "detect/tests/mocks.py": r"cursor",
    "system/shared_cache.py": r"(?i)cursor",
    "results/scripts.py": r"CLAUDE_PROJECT_DIR",
    "fixtures/folder.py": r"\.claude/fixtures",
    "cli/fixtures.py": r"\.claude/fixtures|a Claude Code plugin",
    "cli/app.py": r"such as Claude Code or Codex",
    "cli/plugin.py": r"plugin for Claude Code",
    "cli/hook_help.py": r"\.claude/fixtures",
    "cli/run.py": r"\.claude/fixtures|to ?Claude",
}


def test_no_host_is_named_outside_the_hosts_package():
    inside_capitals = r"(?<=[A-Z])[A-Z]{2}"  # As in API.
    host_name = re.compile(rf"(?<![a-z])(?!{inside_capitals})(?i:{'|'.join(AGENTS)})(?![a-z]|(?<=[A-Z])[A-Z])")
    found = []
    for file in sorted(set(SOURCE.rglob("*.py")) - set(SOURCE.glob("hosts/**/*.py"))):
        name = file.relative_to(SOURCE).as_posix()
        lines = re.sub(ALLOWED.get(name, ""), "", f"{name}\n{file.read_text()}").split("\n")
        found += [f"{name}:{number}: {line.strip()}" for number, line in enumerate(lines) if host_name.search(line)]
    assert found == []
