import re
import tomllib

import pytest

from hookwright.workspace.allowances import exception_text
from hookwright.workspace.logs import read_decisions
from tests.support.sandbox import Sandbox
from tests.support.tokens import token

DROP = "psql -h localhost app -c 'drop table users'"
TOKEN = token("github-token")
SOURCE = f'KEY = "{TOKEN}"\n'
USER_CONFIG = "../.config/hookwright/hookwright.toml"


def code_of(answer):
    return re.search(r"hookwright allow (\w+)", answer.reason)[1]


def allow(sandbox, command, *options):
    return sandbox.invoke("allow", code_of(sandbox.before("Bash", command=command)), *options)


def stops(sandbox, command, **fields):
    return bool(sandbox.send("PreToolUse", **sandbox.call("Bash", command=command), **fields).decision)


def stored_anywhere(sandbox, text):
    return [file for file in sandbox.home.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


@pytest.mark.parametrize("scope", ["--session", "--always"])
def test_an_exception_is_narrow_and_can_be_listed_and_revoked(sandbox, scope):
    assert allow(sandbox, DROP, scope).returncode == 0
    assert not stops(sandbox, f"echo resetting && {DROP}")
    assert stops(sandbox, DROP.replace("localhost", "db.example"))
    assert stops(sandbox, DROP, session_id="another") is (scope == "--session")
    assert stops(sandbox, DROP, cwd=str(sandbox.home))
    listed = sandbox.invoke("allow", "--list").stdout
    assert "database app" in listed
    assert sandbox.invoke("allow", "--revoke", listed.split()[0]).returncode == 0
    assert stops(sandbox, DROP)


def test_the_users_config_keeps_its_text_and_gains_one_readable_entry(sandbox):
    original = "\ufeff# Mine\r\n[tests]\r\nmax_mocks = 5\r\n"
    sandbox.configure(original)
    code = code_of(sandbox.before("Bash", command=DROP))
    for _ in range(2):
        sandbox.invoke("allow", code, "--always")
    assert sandbox.read(USER_CONFIG).startswith(original)
    (entry,) = tomllib.loads(sandbox.read(USER_CONFIG)[1:])["exception"]
    assert (entry["kind"], entry["target"], entry["project"]) == ("database", "app", "~/project")


def test_an_exception_holds_in_a_linked_work_tree(sandbox):
    sandbox.commit()
    sandbox.git("worktree", "add", "../feature")
    allow(sandbox, "docker volume rm pgdata", "--always")
    assert not stops(sandbox, "docker volume rm pgdata", cwd=str(sandbox.home / "feature"))


def test_an_exception_expires(sandbox):
    allow(sandbox, DROP, "--always", "--expires", "2h")
    assert not stops(sandbox, DROP)
    sandbox.configure(re.sub("expires = .*", "expires = 2020-01-31", sandbox.read(USER_CONFIG)))
    assert stops(sandbox, DROP)
    assert "expired" in sandbox.invoke("allow", "--list").stdout


@pytest.mark.parametrize("scope", ["--session", "--always"])
def test_one_exception_for_a_value_covers_the_write_the_commit_and_reads(sandbox, scope):
    sandbox.invoke("allow", code_of(sandbox.agent_writes("app.py", SOURCE)), scope)
    assert not stored_anywhere(sandbox, TOKEN)
    assert not sandbox.agent_writes("other.py", SOURCE).decision
    sandbox.git("add", "-A")
    assert sandbox.invoke("scan", "--staged", "--gate").returncode == 0
    other = token("gitlab-token")
    shown = sandbox.after("Read", f'{SOURCE}B = "{other}"\n', file_path="app.py").output["file"]["content"]
    assert (TOKEN in shown, other in shown) == (True, False)
    assert sandbox.agent_writes("app.py", f'{SOURCE}B = "{other}"\n').decision == "deny"


def test_a_shared_exception_works_for_a_teammate_who_trusts_the_project(sandbox, tmp_path):
    sandbox.invoke("allow", code_of(sandbox.agent_writes("app.py", SOURCE)), "--shared")
    allow(sandbox, "docker volume rm pgdata", "--shared")
    teammate = Sandbox(tmp_path / "teammate")
    teammate.write({"hookwright.toml": sandbox.read("hookwright.toml")})
    assert stops(teammate, "docker volume rm pgdata")
    teammate.invoke("trust")
    assert not stops(teammate, "docker volume rm pgdata")
    assert not teammate.agent_writes("app.py", SOURCE).decision
    teammate.write({f"many/{number}.py": SOURCE for number in range(150)})
    assert teammate.invoke("scan", "--only", "secrets").returncode == 0


def test_adding_a_shared_exception_keeps_the_users_trust(sandbox):
    sandbox.write({"hookwright.toml": '[provenance]\ntrusted = ["a.example"]\n'})
    sandbox.invoke("trust")
    allow(sandbox, DROP, "--shared")
    assert not stops(sandbox, DROP)


def test_an_exception_for_insecure_code_holds_for_its_file(sandbox):
    code = "import pickle\n\ndef load(request):\n    return pickle.loads(request.data)\n"
    sandbox.invoke("allow", code_of(sandbox.agent_writes("cache.py", code)), "--always")
    assert not sandbox.agent_writes("cache.py", code).decision
    assert sandbox.agent_writes("views.py", code).decision == "deny"


# hookwright: ignore[secrets/assignment] made up
@pytest.mark.parametrize("given", ["PGPASSWORD=Xk29vqLm81Zp", "PGPASSWORD=$DB_PASSWORD"])
def test_a_password_in_a_target_is_not_stored_or_shared(sandbox, given):
    sandbox.env["DB_PASSWORD"] = "Xk29vqLm81Zp"  # hookwright: ignore[secrets/assignment] made up
    assert allow(sandbox, f"{given} {DROP}", "--shared").returncode == 2
    allow(sandbox, f"{given} {DROP}", "--always")
    assert not stored_anywhere(sandbox, "Xk29vqLm81Zp")


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        (DROP, ["--session", "--always"], "choose one"),
        (DROP, ["--expires", "2h"], "--expires needs"),
        (DROP, ["--always", "--expires", "soon"], "takes a duration"),
        (DROP, ["--always", "--expires", "2020-01-01"], "has passed"),
        ("hookwright config set gate.enabled false", ["--always"], "only once"),
    ],
)
def test_a_bad_request_names_its_cause_and_allows_nothing(sandbox, command, options, cause):
    done = allow(sandbox, command, *options)
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert stops(sandbox, command)


@pytest.mark.parametrize("command", [DROP, f"deploy --token {TOKEN}"], ids=["database", "value"])
def test_the_text_for_a_logged_decision_quiets_it(sandbox, command):
    assert stops(sandbox, command)
    sandbox.configure(exception_text(read_decisions(sandbox.state)[-1], sandbox.state))
    assert not stops(sandbox, command)


@pytest.mark.parametrize(
    "policy",
    ['locked = ["exception"]', '[[rule]]\nid = "shell/ours"\ndecision = "ask"\ncommands = ["deploy"]'],
    ids=["locked", "mandatory"],
)
def test_a_managed_policy_can_forbid_exceptions(sandbox, policy):
    command = DROP if "locked" in policy else "deploy"
    sandbox.write({"../policy.toml": policy})
    sandbox.env["HOOKWRIGHT_POLICY"] = str(sandbox.home / "policy.toml")
    assert "managed policy" in allow(sandbox, command, "--session").stderr
    sandbox.configure('[[exception]]\nrule = "shell/ours"\nkind = "command"\ntarget = "deploy"\nwithin = "."')
    assert stops(sandbox, command)
