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
def test_changing_the_guard_is_put_to_the_user_and_reading_it_is_free(sandbox, name):
    assert sandbox.before("Write", file_path=name, content="{}").decision == "ask"
    assert sandbox.before("Bash", command=f"echo '' > {name}").decision == "ask"
    assert sandbox.before("mcp__files__write_file", path=name, content="").decision == "ask"
    assert sandbox.before("Read", file_path=name).silent
    assert sandbox.before("mcp__files__read_file", path=name).silent


@pytest.mark.parametrize("name", [".vscode/settings.json", "docs/hookwright.toml.md", ".claude/commands/go.md"])
def test_look_alikes_are_left_alone(sandbox, name):
    assert sandbox.before("Write", file_path=name, content="{}").silent


def test_a_link_or_a_parent_folder_is_no_way_around(sandbox):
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
