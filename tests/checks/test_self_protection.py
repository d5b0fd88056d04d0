import json

import pytest


@pytest.mark.parametrize(
    "name",
    [
        "hookwright.toml",
        "sub/Hookwright.TOML",
        ".vcp/config.json",
        ".claude/settings.local.json",
        ".claude/skills/hookwright/hooks/register.ts",
        ".git/hooks/pre-commit",
        ".husky/pre-commit",
        "../.local/bin/hookwright",
        "../.codex/hooks.json",
        "../.kimi-code/config.toml",
        "../.config/hookwright/hookwright.toml",
        "../.local/state/hookwright/refusals/x.allowed",
    ],
)
def test_changing_the_guard_asks_and_reading_it_does_not(sandbox, name):
    assert sandbox.before("Write", file_path=name, content="{}").decision == "ask"
    assert sandbox.before("Bash", command=f"echo '' > {name}").decision == "ask"
    assert sandbox.before("mcp__files__write_file", path=name, content="").decision == "ask"
    assert sandbox.before("Read", file_path=name).silent
    assert sandbox.before("mcp__files__read_file", path=name).silent


@pytest.mark.parametrize("name", [".vscode/settings.json", "docs/hookwright.toml.md", ".claude/commands/go.md"])
def test_look_alikes_are_left_alone(sandbox, name):
    assert sandbox.before("Write", file_path=name, content="{}").silent


def test_a_link_or_a_parent_folder_does_not_bypass_it(sandbox):
    sandbox.commit({".claude/settings.json": "{}"})
    (sandbox.project / "innocent").symlink_to(".claude/settings.json")
    assert sandbox.before("Write", file_path="innocent", content="").decision == "ask"
    assert sandbox.before("Bash", command="mv .claude elsewhere").decision == "ask"


def test_deleting_the_home_folder_is_left_to_the_shell_gate(sandbox):
    sandbox.commit({".claude/settings.json": "{}"})
    answer = sandbox.before("Bash", command="rm -rf ~")
    assert answer.decision == "deny"
    assert "self-protection" not in answer.reason


def test_a_moved_hooks_folder_is_guarded(sandbox):
    assert sandbox.before("Write", file_path="tools/pre-commit", content="").silent
    sandbox.git("config", "core.hooksPath", "tools")
    assert sandbox.before("Write", file_path="tools/pre-commit", content="").decision == "ask"


HOOK_SETTINGS = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "hookwright hook"}]}]}}'


@pytest.fixture
def installed(sandbox):
    sandbox.commit({".gitignore": ".claude/\nbuild/\n", "src/a.py": ""})
    sandbox.write({".claude/settings.local.json": HOOK_SETTINGS, "build/a.o": ""})
    return sandbox


@pytest.mark.parametrize(
    "command",
    [
        "git clean -fdX",
        "git clean -xdf",
        "git clean -fX .claude",
        "cd src && git clean -fdx ..",
        "git -C src clean -fdx :/",
        "git clean -fdX -e .claude",
        "git stash --all",
        "git ls-files -oi --exclude-standard | xargs rm",
        "find . -name '*.local.json' -delete",
        "find . -type d -name .claude -exec rm -rf {} +",
        "rm -rf .c*",
        "python -c \"import shutil; shutil.rmtree('.claude')\"",
    ],
)
def test_a_command_that_takes_the_hook_settings_along_asks(installed, command):
    answer = installed.before("Bash", command=command)
    assert answer.decision == "ask"
    assert "self-protection" in answer.reason


@pytest.mark.parametrize(
    "command",
    [
        "git clean -fd",
        "git clean -ndX",
        "git clean -fdX build",
        "git clean -fdx -e .claude",
        "git clean -fdX -e '!.claude/'",
        "cd src && git clean -fdx",
        "git stash -u",
        "git stash -a && git pull && git stash pop",
        "find . -name '*.o' -delete",
        "find . -type d -empty -delete",
    ],
)
def test_cleaning_that_leaves_the_hook_settings_is_allowed(installed, command):
    assert installed.before("Bash", command=command).silent


def test_settings_without_our_hooks_may_be_cleaned_away(installed):
    installed.write({".claude/settings.local.json": "{}"})
    assert installed.before("Bash", command="git clean -fdX").silent


def test_an_ignored_config_is_not_cleaned_away(sandbox):
    sandbox.commit({".gitignore": "hookwright.toml\n"})
    sandbox.write({"hookwright.toml": "[stop_gate]\nenabled = true\n"})
    assert "would also remove hookwright.toml" in sandbox.before("Bash", command="git clean -fX").reason


def test_the_roots_settings_are_guarded_from_a_subfolder_of_a_project_in_the_temp_folder(sandbox):
    project = sandbox.home.parent / "scratch/clone"
    (project / ".git").mkdir(parents=True)
    (project / "web").mkdir()
    sandbox.env |= {"TMPDIR": str(project.parent), "CLAUDE_PROJECT_DIR": str(project / "web")}
    assert sandbox.before("Write", file_path=f"{project}/.claude/settings.local.json", content="{}").decision == "ask"
    assert sandbox.before("Write", file_path=f"{project.parent}/other/.claude/settings.json", content="{}").silent


SETTINGS = ".claude/settings.json"
OURS = {"hooks": [{"type": "command", "command": "hookwright hook"}]}
THEIRS = {"hooks": [{"type": "command", "command": "make lint"}]}
INSTALLED = {"hooks": {"PreToolUse": [OURS]}, "model": "small"}


def settings_with(**changes):
    return json.dumps(INSTALLED | changes)


def approve(sandbox, name, content):
    call = sandbox.call("Write", file_path=name, content=content)
    assert sandbox.send("PreToolUse", **call).decision == "ask"
    sandbox.write({name: content})
    sandbox.send("PostToolUse", **call, tool_response={})


@pytest.mark.parametrize("changes", [{"model": "large"}, {"statusLine": {"command": "date"}}, {"env": {"DEBUG": "1"}}])
def test_an_edit_that_touches_neither_hooks_nor_permissions_passes(sandbox, changes):
    sandbox.commit({SETTINGS: settings_with()})
    assert sandbox.before("Write", file_path=SETTINGS, content=settings_with(**changes)).silent
    unknown = settings_with(model="$(cat name)").replace("$(cat name)", "'$(cat name)'")
    assert sandbox.before("Bash", command=f"echo '{unknown}' > {SETTINGS}").decision == "ask"
    harmless = f"echo '{settings_with(**changes)}' > {SETTINGS}"
    assert sandbox.before("Bash", command=harmless).silent
    assert sandbox.before("Bash", command=f"cp other.json {SETTINGS} || {harmless}").decision == "ask"


def test_a_yes_holds_for_that_settings_file_but_never_for_disabling_the_guard(sandbox):
    sandbox.commit({SETTINGS: settings_with()})
    approve(sandbox, SETTINGS, settings_with(permissions={"allow": ["Bash(make)"]}))
    covered = [settings_with(permissions={"allow": ["Bash(ls)"]}), settings_with(hooks={"PreToolUse": [OURS, THEIRS]})]
    disabling = [
        settings_with(hooks={"PreToolUse": [THEIRS]}),
        settings_with(hooks={"PreToolUse": [OURS | {"matcher": "Read"}]}),
        settings_with(disableAllHooks=True),
        settings_with(env={"XDG_CONFIG_HOME": "elsewhere"}),
        settings_with(permissions={"defaultMode": "bypassPermissions"}),
        f"// No longer JSON\n{settings_with()}",
        "[]",
    ]
    decisions = [sandbox.before("Write", file_path=SETTINGS, content=text).decision for text in covered + disabling]
    assert decisions == [None] * len(covered) + ["ask"] * len(disabling)
    assert sandbox.before("Write", file_path=".claude/settings.local.json", content=covered[0]).decision == "ask"
    assert sandbox.before("Bash", command=f"rm {SETTINGS}").decision == "ask"
    assert sandbox.before("Bash", command=f"sed -i /hookwright/d {SETTINGS}").decision == "ask"


def test_a_yes_holds_for_our_config_only_while_it_tightens(sandbox):
    approve(sandbox, "hookwright.toml", "[tests]\nmax_mocks = 2\n")
    assert sandbox.before("Edit", file_path="hookwright.toml", old_string="2", new_string="1").silent
    for text in ('ignore = ["secrets"]\n', "gate.enabled = false\n", "observe = true\n", "[broken"):
        assert sandbox.before(
            "Write", file_path="hookwright.toml", content=text + sandbox.read("hookwright.toml")
        ).decision


def test_a_yes_holds_for_a_git_hook_that_does_not_run_us(sandbox):
    approve(sandbox, ".git/hooks/pre-push", "make test\n")
    assert sandbox.before("Write", file_path=".git/hooks/pre-push", content="make lint\n").silent
    approve(sandbox, ".git/hooks/pre-commit", "hookwright scan --staged\n")
    assert sandbox.before("Write", file_path=".git/hooks/pre-commit", content="exit 0\n").decision == "ask"


def test_a_harmless_edit_does_not_hide_a_removal(installed):
    command = f'echo \'{{"model": "large"}}\' > {SETTINGS}; git clean -fdx'
    assert installed.before("Bash", command=command).reason.count("would also remove") == 1
