"""What `init` and `doctor` make of the folder in which an agent is started."""

import json
import os

import pytest

from hookwright.cli.invocation import Invocation
from hookwright.engine.request import Overrides
from hookwright.install import doctor
from tests.support.settings_files import CLAUDE, MOD, SHARED_CLAUDE, hooks_in

CATALOG = ".claude/skills/hookwright/.claude-plugin/marketplace.json"


def faults_in(machine, folder):
    """Return the fix of each fault, by its code. The probes and Codex's review are beside the point here."""
    here = Invocation(Overrides(), machine.sandbox.env, folder)
    problems = doctor.static_problems(["claude", "codex", "gemini"], here.workspace, here.settings, folder)
    beside_the_point = ("unreviewed", "untrusted-folder")
    return {problem.code: problem.fix for problem in problems if problem.code not in beside_the_point}


@pytest.fixture
def folders(machine):
    machine.sandbox.write({"apps/web/index.html": ""})
    machine.sandbox.commit()
    machine.sandbox.git("worktree", "add", "../linked")
    linked = machine.home / "linked"
    return {"sub": machine.project / "apps/web", "linked": linked, "linked-sub": linked / "apps/web"}


@pytest.mark.parametrize("flags", [[], ["--shared"], ["--user"]])
def test_claude_code_is_guarded_in_every_folder(machine, folders, flags):
    assert "not guarded" not in machine.run("init", "--host", "claude", *flags)
    assert [faults_in(machine, folder) for folder in (machine.project, *folders.values())] == [{}] * 4
    assert not {CLAUDE, CATALOG} & set(machine.seen_by_git())


@pytest.mark.usefixtures("without_probes")
def test_gemini_is_guarded_only_where_its_settings_are(machine, folders):
    assert "not guarded in a subfolder" in machine.run("init", "--host", "gemini")
    assert faults_in(machine, folders["linked"]) == {"not-loaded": "Run `hookwright init --host gemini`."}
    machine.project = folders["sub"]
    problems = json.loads(machine.run("doctor", "--json", exits=1))["problems"]
    assert [(p["code"], p["fix"]) for p in problems] == [("not-loaded", "Run `hookwright init --host gemini --user`.")]
    assert "in a subfolder" not in machine.run("init", "--host", "gemini", "--user")
    machine.run("doctor")


def test_a_subfolders_own_settings_count_there(machine, folders):
    machine.run("init", "--host", "claude")
    machine.sandbox.write({f"apps/web/{SHARED_CLAUDE}": '{"disableAllHooks": true}'})
    assert faults_in(machine, machine.project) == {}
    assert list(faults_in(machine, folders["sub"])) == ["hooks-disabled"]


def test_a_mod_that_the_settings_do_not_name_is_missed_below_the_root(machine, folders):
    machine.run("init", "--host", "claude")
    machine.edit(CLAUDE, lambda settings: settings.pop("extraKnownMarketplaces"))
    assert faults_in(machine, machine.project) == {}
    fix = f"Run `hookwright init --host claude` in {machine.project}."
    assert faults_in(machine, folders["linked-sub"]) == {"missing-mod": fix}
    machine.run("init", "--host", "claude")
    assert faults_in(machine, folders["linked-sub"]) == {}


def test_tracked_private_settings_get_no_path_of_this_machine(machine, folders):
    machine.sandbox.write({CLAUDE: "{}"})
    machine.sandbox.git("add", "-f", CLAUDE)
    assert "not guarded in a subfolder" in machine.run("init", "--host", "claude")
    assert str(machine.project) not in machine.sandbox.read(CLAUDE)
    assert faults_in(machine, folders["sub"]) == {"missing-mod": "Run `hookwright init --host claude --user`."}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_claude_code_passes_over_a_root_that_is_somebody_elses(machine, folders):
    machine.run("init", "--host", "claude")
    os.chown(machine.project / ".claude", 12345, -1)
    assert list(faults_in(machine, folders["sub"])) == ["not-loaded"]


def test_uninstall_leaves_the_users_other_plugins(machine):
    machine.sandbox.write({CLAUDE: '{"enabledPlugins": {"lint@team": true}}'})
    machine.run("init", "--host", "claude")
    machine.edit(CLAUDE, lambda settings: settings.update(model="m"))
    machine.run("uninstall")
    assert machine.json(CLAUDE) == {"enabledPlugins": {"lint@team": True}, "model": "m"}
    assert not (machine.project / ".claude/skills").exists()


def test_the_users_hooks_replace_the_private_copy_and_leave_the_teams(machine):
    machine.run("init", "--host", "claude", "--shared")
    machine.run("init", "--host", "claude", "--user")
    assert [(machine.project / name).exists() for name in (CLAUDE, CATALOG, MOD)] == [False, False, True]
    assert hooks_in(machine, SHARED_CLAUDE)
