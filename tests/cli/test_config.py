import json

import pytest


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("shell/skip-git-hook", "no rule is called shell/skip-git-hook; did you mean shell/skip-git-hooks?"),
        ("skip-git-hooks", "did you mean shell/skip-git-hooks?"),
        ("core-testng", "did you mean core-testing?"),
    ],
)
def test_an_ignore_entry_that_names_no_rule_is_warned_of(sandbox, entry, said):
    sandbox.configure(f'ignore = ["{entry}"]')
    done = sandbox.invoke("config")
    assert done.returncode == 0
    assert said in " ".join(done.stderr.split())


def test_every_kind_of_valid_ignore_entry_is_silent(sandbox):
    entries = ["CWE-502", "Shell/Skip-Git-Hooks", "code/python-*", "secrets", "mcp", "overwrite", "core-testing"]
    sandbox.configure(f"ignore = {json.dumps(entries)}")
    assert sandbox.invoke("config").stderr == ""


def test_setting_a_misspelt_ignore_entry_warns_and_succeeds(sandbox):
    done = sandbox.invoke("config", "set", "--user", "ignore", "shell/drop-date")
    assert done.returncode == 0
    assert "shell/drop-data?" in done.stderr
