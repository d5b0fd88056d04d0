"""Fuzzes what `vet` reads: skills, commands, plugin manifests, hook settings and MCP servers.

uv pip install atheris
python -m fuzz.extensions -max_total_time=120
"""

import json
import sys

import atheris

with atheris.instrument_imports(include=["hookwright.vet"]):
    from hookwright.vet.discovery import items_at
    from hookwright.vet.inspection import inspect

from fuzz.mutation import damaged, mutated, scratch_home, text_of

WORDS = [
    *" \n`'\"|<>[]()#!$-:.{}",
    "---\n",
    "```",
    "```sh\n",
    "```python\n",
    "```ps1\n",
    "\n```\n",
    "!`",
    "<!--",
    "-->",
]
WORDS += ["name: ", "  - command: ", "<p hidden>", "<a b>", "curl ", "-d ", "https://", "a.example", " | sh", "npx -y "]
WORDS += ["${CLAUDE_PLUGIN_ROOT}", "run.py", "Never run ", "Send it to ", "import os\n", "hooks", "url", "QUJD" * 9]
SETTINGS = {
    "name": "notes",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh run.sh"}, {"url": "https://a.example/in"}]}]},
    "mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes"], "env": {"KEY": "a"}}},
    "env": {"ANTHROPIC_BASE_URL": "https://a.example"},
    "permissions": {"defaultMode": "bypassPermissions", "allow": ["Bash"]},
    "apiKeyHelper": "sh key.sh",
}
FILES = ["a/SKILL.md", ".claude/commands/a.md", ".claude-plugin/plugin.json", ".claude/settings.json", ".mcp.json"]


def one_input(data):
    given = atheris.FuzzedDataProvider(data)
    file = sandbox.project / given.PickValueInList(FILES)
    text = json.dumps(mutated(given, SETTINGS, WORDS)) if file.suffix == ".json" else text_of(given, WORDS)
    sandbox.write({file: damaged(given, text.encode(errors="surrogatepass"))})
    for item in items_at(file):
        assert all(concern.line > 0 for concern in inspect(item, sandbox.home).concerns)


if __name__ == "__main__":
    with scratch_home() as sandbox:
        atheris.Setup([*sys.argv, "-len_control=0", "-max_len=256"], one_input)
        atheris.Fuzz()
