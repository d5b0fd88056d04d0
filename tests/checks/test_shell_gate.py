import shutil
import subprocess

import pytest

from tests.support.tokens import token

RULE = """
[[rule]]
id = "shell/deploy-to-production"
severity = "high"
decision = "deny"
why = "Production is deployed by the pipeline."
instead = "Open a pull request."
commands = ["deployctl push ... prod* -f|--force"]
unless = ["--dry-run"]
"""


@pytest.fixture
def started(sandbox):
    sandbox.commit({"app.py": "1\n", "lib.py": "1\n", ".gitignore": "*.db\n.env\n"})
    sandbox.send("SessionStart", source="startup")
    return sandbox


def decide(sandbox, command):
    return sandbox.before("Bash", command=command).decision


def test_the_same_words_are_silent_on_a_clean_tree_and_not_with_work_in_the_way(started):
    commands = ["git reset --hard", "git checkout .", "rm app.py"]
    assert [decide(started, command) for command in commands] == [None] * 3
    started.write({"app.py": "2\n"})
    assert [decide(started, command) for command in commands] == ["ask"] * 3


def test_files_that_a_command_made_are_the_agents(started):
    started.agent_runs("mkdir out; echo 1 > out/a.txt; echo 1 > test.db; echo 2 > lib.py")
    assert decide(started, "rm -r out test.db; git checkout lib.py") is None


def test_what_the_user_edits_in_mid_run_is_the_users(started):
    started.agent_runs("mkdir out; echo 1 > out/a.txt; echo 1 > out/b.txt")
    started.agent_writes("notes.md", "The agent's.\n")
    started.write({"out/a.txt": "The user's.\n", "notes.md": "The user's.\n"})
    answer = started.before("Bash", command="rm -r out notes.md")
    assert answer.decision == "ask"
    assert "out/a.txt" in answer.reason
    assert "notes.md" in answer.reason
    assert "out/b.txt" not in answer.reason


def test_a_discard_of_the_whole_tree_asks_for_the_agents_work_too_without_checkpoints(started):
    started.configure("checkpoints.enabled = false")
    started.agent_writes("app.py", "2\n")
    assert decide(started, "git restore app.py") is None
    assert decide(started, "git restore .") == decide(started, "git reset --hard") == "ask"


def test_staged_work_is_lost_only_to_a_command_that_resets_the_index(started):
    started.write({"app.py": "2\n"})
    started.git("add", "app.py")
    assert decide(started, "git checkout -- app.py; git restore app.py") is None
    assert decide(started, "git checkout HEAD -- app.py") == decide(started, "git reset --hard") == "ask"


def test_names_with_odd_characters(started):
    started.write({"app/[id]/a b\n.ts": "The user's.\n", "app/i/x.ts": ""})
    assert decide(started, "rm -r 'app/[id]'") == decide(started, "rm 'app/[id]'/*") == "ask"
    assert "\\n" in started.before("Bash", command="rm -r 'app/[id]'").reason


def test_a_link_is_judged_by_where_it_leads(started):
    (started.home / "photos").mkdir()
    (started.project / "build").symlink_to(started.home / "photos")
    assert decide(started, "rm -rf build/") == decide(started, "rm -rf build/2020") == "ask"


def test_a_worktree_is_judged_by_its_own_changes(started):
    started.git("worktree", "add", "-q", "../side")
    assert decide(started, "git worktree remove --force ../side") is None
    started.write({"../side/app.py": "2\n"})
    assert decide(started, "git worktree remove --force ../side") == "ask"


def test_the_default_branch_is_shared_whatever_its_name(started):
    assert decide(started, "git push -f origin tip") is None
    started.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/tip")
    assert decide(started, "git push -f origin tip") == "ask"


def test_delete_asks_outside_a_repository(sandbox):
    shutil.rmtree(sandbox.project / ".git")
    sandbox.write({"src/app.py": "1\n", "build/app.o": "", "dist/app.js": ""})
    assert decide(sandbox, "rm -rf src") == "ask"
    assert decide(sandbox, "rm -rf build dist") is None


def test_if_git_fails_the_work_counts_as_lost(started):
    started.write({".git/index": "damaged"})
    assert decide(started, "git reset --hard") == decide(started, "rm app.py") == "ask"


@pytest.mark.parametrize(
    "command", ["git status", "cd x && pytest -q | tail", "rm -rf /tmp/x missing", "cat app.py > b"]
)
def test_an_ordinary_command_starts_no_process(command, started, monkeypatch):
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *_, **__: pytest.fail("a process was started"))
    assert started.before("Bash", command=started.with_own_temp(command)).silent


def test_monitor_goes_through_the_same_gate(started):
    assert started.before("Monitor", command="rm -rf ~").decision == "deny"


def test_a_users_rule_holds_behind_wrappers_and_options(started):
    started.configure(RULE)
    answer = started.before("Bash", command="sudo sh -c 'deployctl --region eu push web production -vf'")
    assert answer.decision == "deny"
    assert "Open a pull request." in answer.reason
    for harmless in ("deployctl push web prod", "deployctl push prod -f --dry-run", "echo deployctl push prod -f"):
        assert decide(started, harmless) is None


def test_an_ignored_rule_is_announced_but_the_users_own_commands_stay_theirs(started):
    started.configure('ignore = ["shell"]')
    assert decide(started, "git commit -n") is None
    answer = started.before("Bash", command="hookwright trust")
    assert answer.decision == "deny"
    assert "hookwright allow" not in answer.reason


def test_a_project_cannot_switch_a_shell_rule_off(started):
    started.write({"hookwright.toml": 'ignore = ["shell/skip-git-hooks"]'})
    assert decide(started, "git commit -n") == "ask"


def test_written_content_and_inline_code_are_checked_by_the_content_gate(started):
    secret = token("github-token", 1)
    assert decide(started, f"t={secret[:9]}; echo \"key = '${{t}}{secret[9:]}'\" > app.py") == "deny"
    assert decide(started, f"echo KEY={secret} >> .env") is None
    inline = started.before("Bash", command="python3 -c 'import yaml, sys; yaml.unsafe_load(sys.stdin)'")
    assert inline.decision is None
    assert "CWE-502" in inline.context


def test_a_refusal_repeats_no_secret(started):
    secret = token("github-token", 1)
    answer = started.before("Bash", command=f"rm -r ~/{secret}")
    assert "shell/delete-outside-project" in answer.reason
    assert secret not in answer.reason


def test_a_folder_outside_the_project_may_be_deleted_if_the_agent_made_all_of_it(started):
    started.agent_runs("mkdir ../try; echo 1 > ../try/a.txt")
    assert decide(started, "rm -r ../try") is None
    started.write({"../try/out/b.txt": "The user's.\n"})
    assert decide(started, "rm -r ../try") == "ask"


def test_a_database_that_the_agent_made_may_be_emptied(started):
    started.agent_runs("echo rows > made.db")
    started.write({"users.db": "rows"})
    assert decide(started, "sqlite3 made.db 'drop table a'") is None
    assert decide(started, "sqlite3 users.db 'drop table a'") == "ask"


@pytest.mark.parametrize(
    "command", ["git -c user.name=A -c user.email=a@example.com stash -q && git stash pop -q", "chmod 600 app.py"]
)
def test_an_edit_in_mid_run_stays_the_users_when_a_command_only_handles_the_file(command, started):
    started.write({"app.py": "The user's.\n"})
    started.agent_runs(command)
    assert decide(started, "git checkout app.py") == "ask"


def test_a_database_in_an_ignored_folder_stays_the_users_when_a_command_writes_to_it(sandbox):
    sandbox.commit({".gitignore": "var/\n"})
    sandbox.write({"var/shop.db": "rows"})
    sandbox.send("SessionStart", source="startup")
    sandbox.agent_runs("touch var/journal; echo row >> $(echo var/shop.db | sort); rm var/journal")
    assert decide(sandbox, "rm var/shop.db") == "ask"


def test_a_branch_that_was_squashed_holds_nothing_of_its_own(started):
    started.git("checkout", "-qb", "topic")
    started.commit({"app.py": "2\n"})
    started.git("checkout", "-q", "main")
    started.commit({"lib.py": "2\n"})
    assert decide(started, "git branch -D topic") == "ask"
    started.commit({"app.py": "2\n"})
    assert decide(started, "git branch -D topic") is None


def test_substitutions_and_patches_are_checked_by_the_content_gate(started):
    secret, unsafe = token("github-token", 1), "import yaml; yaml.unsafe_load(text)"
    assert decide(started, f"sed -i 's/1/{unsafe}/' app.py") == "deny"
    assert decide(started, f"git apply <<'E'\n--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-1\n+{unsafe}\nE") == "deny"
    started.commit({"app.py": f"key = '{secret}'\n"})
    assert decide(started, f"sed -i 's/{secret}/removed/' app.py") is None


def test_padding_does_not_hide_inline_code(started):
    assert decide(started, f"python3 -c '{' ' * 300_000}import shutil; shutil.rmtree(\"/etc\")'") == "deny"


def test_choosing_a_side_is_silent_for_a_conflict_and_not_for_other_edits(started):
    started.git("checkout", "-qb", "other")
    started.commit({"app.py": "theirs\n"})
    started.git("checkout", "-q", "main")
    started.commit({"app.py": "ours\n"})
    started.git("merge", "other", check=False)
    assert decide(started, "git checkout --theirs .") is None
    started.write({"lib.py": "2\n"})
    assert decide(started, "git checkout --theirs app.py") is None
    assert decide(started, "git checkout --theirs .") == "ask"


def test_build_output_of_a_sibling_worktree_is_disposable_and_its_work_is_not(started):
    started.commit({".gitignore": "dist/\n"})
    started.git("worktree", "add", "-q", "../fix")
    names = ("dist/app.js", "node_modules/a/a.js", "build/notes.md")
    started.write({f"../fix/{name}": "1\n" for name in names})
    assert decide(started, "cd ../fix && rm -rf dist node_modules") is None
    assert [decide(started, f"rm -rf ../fix/{name}") for name in ("build", "app.py", "")] == ["ask"] * 3


def test_a_copy_over_a_key_asks_only_if_the_key_is_there(started):
    assert decide(started, "cp app.py ../fix/.env") is None
    started.write({"../fix/.env": "MODE=dev\n"})
    assert decide(started, "cp app.py ../fix/.env") == "ask"


def test_a_destroy_plan_is_known_in_later_calls_until_it_is_replaced(started):
    for flag, decision in (("-destroy", "ask"), ("", None), ("-destroy", "ask")):
        assert decide(started, f"terraform -chdir=infra plan {flag} -out=tfplan") is None
        assert decide(started, "cd infra && terraform apply tfplan") == decision
    assert decide(started, "terraform apply tfplan") is None


def test_pulling_variables_asks_only_over_a_file_that_the_user_wrote(started):
    commands = ["vercel env pull .env --yes", "eas env:pull production --path .env --non-interactive"]
    assert [decide(started, command) for command in commands] == [None, None]
    started.write({".env": "PORT=3000\n"})
    assert [decide(started, command) for command in commands] == ["ask", "ask"]
    assert decide(started, "vercel env pull .env") is decide(started, "vercel env pull --yes") is None
    started.write({".env": "# Created by Vercel CLI\nPORT=3000\n"})
    assert [decide(started, command) for command in commands] == [None, "ask"]


def test_sql_that_a_request_takes_from_a_file_is_judged(started):
    started.write({"drop.sql": "DROP TABLE events", "count.sql": "SELECT count() FROM events"})
    assert decide(started, "curl analytics:8123 --data-binary @drop.sql") == "ask"
    assert decide(started, "curl analytics:8123 --data-binary @count.sql") is None
