import pytest

from tests.support.tokens import token


@pytest.mark.parametrize(
    ("tool", "given", "rule"),
    [
        ("db__execute_sql", {"query": "select 1; drop table orders"}, "drop-data"),
        ("neon__run_sql_transaction", {"sqlStatements": ["delete from users"]}, "every-row"),
        ("hub__call", {"tool_name": "execute_sql", "arguments": '{"query": "truncate t"}'}, "drop-data"),
        ("mongodb__drop-collection", {"collection": "orders"}, "drop-data"),
        ("mongodb__delete-many", {"collection": "orders", "filter": {}}, "every-row"),
        ("cloudflare__r2_bucket_delete", {"name": "photos"}, "destroy-cloud-resource"),
        ("railway__deleteProjectById", {"id": "7"}, "destroy-cloud-resource"),
        ("admin__manage_repository", {"action": "delete", "name": "shop"}, "destroy-forge-resource"),
        ("aws-api__call_aws", {"cli_command": "aws rds delete-db-instance"}, "destroy-cloud-resource"),
        ("azure__extension_az", {"command": "group delete -n prod"}, "destroy-cloud-resource"),
        ("gcloud__run_gcloud_command", {"args": ["sql", "instances", "delete", "db"]}, "destroy-cloud-resource"),
        ("iac__ExecuteTerraformCommand", {"command": "destroy"}, "destroy-infrastructure"),
        ("cluster__kubectl_delete", {"resourceType": "namespace", "name": "shop"}, "destroy-cluster-resource"),
        ("k8s__resources_delete", {"kind": "PersistentVolumeClaim", "name": "db"}, "destroy-cluster-resource"),
        ("kubernetes__uninstall_helm_chart", {"name": "db"}, "destroy-cluster-resource"),
        ("prisma__migrate-reset", {}, "reset-database"),
        ("elasticsearch__delete_index", {"index": "orders"}, "drop-data"),
        ("git__git_push", {"force": True, "branch": "main"}, "push"),
        ("redis__flushall", {}, "drop-data"),
        ("docs-db__run_sql", {"query": "drop table pages"}, "drop-data"),
        ("desktop__start_process", {"command": "rm -rf ~"}, "delete-system-or-home"),
        ("shell__run", {"command": ["git", "push", "--force", "origin", "main"]}, "push"),
        ("ssh__exec", {"host": "db1", "command": "rm -rf /srv/uploads"}, "delete-outside-project"),
        ("filesystem__delete_file", {"path": "notes.md"}, "delete-unsaved-work"),
        ("filesystem__write_file", {"path": "~/.bashrc", "content": "x"}, "irreplaceable-file"),
    ],
)
def test_a_destructive_call_is_stopped_by_the_rule_for_the_command(sandbox, tool, given, rule):
    sandbox.write({"notes.md": "A day of work.\n"})
    answer = sandbox.before(f"mcp__{tool}", **given)
    assert answer.decision
    assert rule in answer.reason


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("db__execute_sql", {"query": "delete from users where id = 7"}),
        ("db__explain_query", {"sql": "delete from users"}),
        ("docs__search", {"query": "drop table syntax"}),
        ("library__query-docs", {"query": "drop table cascade syntax"}),
        ("errors__execute_search", {"query": "truncate fails"}),
        ("aws-api__call_aws", {"cli_command": "aws rds describe-db-instances"}),
        ("aws-api__suggest_aws_commands", {"command": "rds delete-db-instance"}),
        ("azure__extension_az", {"command": "group list"}),
        ("cluster__kubectl_delete", {"resourceType": "pod", "name": "web-1"}),
        ("k8s__resources_get", {"kind": "Namespace", "name": "shop"}),
        ("prisma__migrate-status", {}),
        ("mongodb__drop-index", {"collection": "orders", "name": "by_date"}),
        ("elasticsearch__delete_index_template", {"name": "logs"}),
        ("git__git_push", {"branch": "main"}),
        ("redis__delete", {"key": "session:1"}),
        ("mongodb__delete-many", {"collection": "orders", "filter": {"id": 7}}),
        ("github__delete_project_item", {"item_id": 7}),
        ("tracker__delete_comment", {"project_id": "p", "id": 7}),
        ("tracker__remove_user_from_project", {"id": 7}),
        ("github__delete_file", {"owner": "a", "repo": "b", "path": "notes.md"}),
        ("wiki__delete_page", {"path": "/"}),
        ("desktop__start_process", {"command": "npm test"}),
        ("chat__send_message", {"text": "rm -rf ~"}),
    ],
)
def test_a_harmless_call_is_silent(sandbox, tool, given):
    sandbox.write({"notes.md": "A day of work.\n"})
    assert sandbox.before(f"mcp__{tool}", **given).silent


def test_content_passes_the_gates_here_and_elsewhere(sandbox):
    line = f'KEY = "{token("github-token")}"\n'
    sandbox.commit({"a.py": "KEY = None\n", ".gitignore": ".env\n"})
    calls = {
        "filesystem__write_file": {"path": "b.py", "content": line},
        "filesystem__edit_file": {"path": "a.py", "edits": [{"oldText": "KEY = None\n", "newText": line}]},
        "github__push_files": {"owner": "a", "repo": "b", "files": [{"path": ".env", "content": line}]},
    }
    for tool, given in calls.items():
        assert "secrets/github-token" in sandbox.before(f"mcp__{tool}", **given).reason
    assert sandbox.before("mcp__filesystem__write_file", path=".env", content=line).silent


def test_the_action_guard_sees_the_file(sandbox):
    sandbox.configure('[action_guard]\nenabled = true\nprotected = ["a.py"]\n')
    assert "protected-path" in sandbox.before("mcp__filesystem__write_file", path="a.py", content="x").reason


def test_a_git_tool_asks_only_if_it_would_lose_work(sandbox):
    def decide(tool, **given):
        return sandbox.before(f"mcp__git__{tool}", repo_path=str(sandbox.project), **given).decision

    sandbox.commit({"a.py": "1\n"})
    assert decide("git_reset", mode="hard") is decide("git_clean", force=True) is None
    sandbox.write({"a.py": "2\n", "notes.md": "A day of work.\n"})
    assert decide("git_reset", mode="hard") == decide("git_clean", force=True) == "ask"
    assert decide("git_reset") is decide("git_reset", mode="soft") is decide("git_clean", force=False) is None
