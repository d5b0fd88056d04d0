import subprocess
import sys

from tests.support.sandbox import PAYLOADS

MARKED = """
import pytest

@pytest.mark.hook_fixtures("fx", event={event!r})
def test_it(hook_fixture):
    assert hook_fixture.input["hook_event_name"] == "Stop"
"""
UNRELATED = """
import sys

def test_it():
    assert [name for name in sorted(sys.modules) if "hookwright" in name] == ["hookwright", "hookwright.pytest_plugin"]
"""


def run_pytest(sandbox, source):
    sandbox.write({"test_it.py": source, "pytest.ini": "[pytest]\naddopts = --strict-markers -v -p hookwright"})
    (sandbox.project / "fx").symlink_to(PAYLOADS / "claude")
    env = sandbox.env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=sandbox.project, env=env, capture_output=True, text=True
    )


def test_a_test_runs_for_each_fixture(sandbox):
    done = run_pytest(sandbox, MARKED.format(event="Stop"))
    assert "test_it[Stop/active-true.json] PASSED" in done.stdout
    assert " 2 passed" in done.stdout


def test_no_fixture_is_an_error(sandbox):
    done = run_pytest(sandbox, MARKED.format(event="Stopp"))
    assert done.returncode
    assert "no fixtures of Stopp" in done.stdout


def test_other_projects_import_nothing_more(sandbox):
    assert " 1 passed" in run_pytest(sandbox, UNRELATED).stdout
