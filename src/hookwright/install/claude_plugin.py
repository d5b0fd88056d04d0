"""The Claude Code plugin. `init` installs its mod and slash commands; `plugin` writes it whole, with the hooks."""

from __future__ import annotations

import json
from importlib.metadata import metadata
from pathlib import Path

from hookwright.hosts import claude
from hookwright.install.spelling import NAME, Spelling
from hookwright.model.event import Moment
from hookwright.model.timing import host_timeout

MANIFEST = ".claude-plugin/plugin.json"
HOOKS = "hooks/hooks.json"
MOD = "hooks/register.ts"

_ASSETS = Path(__file__).with_name("assets")


def folder_beside(settings_file: Path) -> Path:
    """Claude Code loads a plugin from here with no flag and no settings entry."""
    return settings_file.parent / "skills" / NAME


def plugin_files(spelling: Spelling, *, with_hooks: bool = False) -> dict[str, str]:
    package = metadata(NAME)
    manifest = {
        "name": NAME,
        "version": package["Version"],
        "description": package["Summary"],
        "author": {"name": "Hookwright"},
        "license": "MIT",
    }
    hooks = {event: [spelling.guard_entry("claude", event)] for event in claude.EVENTS if with_hooks}
    files = {
        MANIFEST: json.dumps(manifest, indent=2) + "\n",
        HOOKS: json.dumps({"modules": [f"./{Path(MOD).name}"], "hooks": hooks}, indent=2) + "\n",
        MOD: _mod(spelling),
    }
    for prompt in sorted(_ASSETS.glob("commands/*.md")):
        files[f"commands/{prompt.name}"] = prompt.read_text("utf-8").replace("@HOOKWRIGHT@", spelling.program())
    return files


def _mod(spelling: Spelling) -> str:
    command = spelling.hook_words("hook", "--host", "claude", "--event", claude.MOD_FAILURE)
    source = (_ASSETS / "register.ts").read_text("utf-8")
    source = source.replace("@TIMEOUT_MS@", str(host_timeout(Moment.AFTER_TOOL) * 1000))
    return source.replace("@COMMAND@", json.dumps(command))
