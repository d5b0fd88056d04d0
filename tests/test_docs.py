"""The manual's commands and config samples really work."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import docx
import pytest

from hookwright.cli.rules import failures_of
from hookwright.config.validation import validate
from scripts.generate_docs import pages

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
COMMAND = re.compile(r"(?m)^(?:\$ |    (?:\$ )?)(hookwright .*)$")


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def test_the_generated_parts_are_current():
    assert [page.name for page, text in pages() if page.read_text(encoding="utf-8") != text] == [], "run `make docs`"


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\((?!https?:)([\w./-]+\.\w+)", text_of(name))
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []


@pytest.mark.parametrize("name", [name for name in PAGES if "```toml" in text_of(name)])
def test_config_samples_are_valid_and_their_rules_hold(name):
    for sample in re.findall(r"(?s)```toml\n(.*?)```", text_of(name)):
        values, problems = validate(tomllib.loads(sample))
        assert problems == []
        assert [failure for rule in values.get("rule", ()) if rule.stops for failure in failures_of(rule)] == []


@pytest.mark.parametrize("name", [name for name in PAGES if COMMAND.search(text_of(name))])
def test_commands_run(sandbox, name):
    identity = '[identity]\nowner = "me"\n'
    sandbox.commit({"src/app.py": "", "hookwright.toml": identity, "../.claude/settings.json": "{}"})
    sandbox.write({"guard.sh": "#!/bin/sh\n"})
    (sandbox.project / "guard.sh").chmod(0o755)
    sandbox.cli("record", stdin=json.dumps(sandbox.payload("Stop")))
    docx.Document().save(sandbox.project / "offer.docx")
    for line in COMMAND.findall(text_of(name)):
        words = shlex.split(re.sub(r" \[[^]]*\]", "", line), comments=True)  # Without the optional parts.
        done = sandbox.cli(*words[1:], "--session-id", "docs")
        assert done.returncode in (0, 1), f"{line}\n{done.stderr}"
        assert "Traceback" not in done.stderr
