"""An administrator rolls out a policy, a developer tries each way to loosen it, and CI checks the branch."""

import json
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

from hookwright.config import keys, layers, loosening
from tests.support.sandbox import PROGRAM
from tests.support.tokens import token

POLICY = """
[results.redact]
personal = true

[[rule]]
id = "shell/no-publish"
decision = "deny"
why = "Releases come from CI."
commands = ["acme publish"]

[[rule]]
id = "files/migrations"
decision = "deny"
paths = ["migrations/**"]

[[rule]]
id = "mcp/no-refunds"
decision = "deny"
tools = ["mcp__pay__refund*"]

[[rule]]
id = "secrets/acme-key"
pattern = "acme_[0-9a-z]{16}"
cwe = 798

[[rule]]
id = "code/legacy-call"
language = "python"
cwe = 676
[[rule.sink]]
call = ["legacy.run"]
argument = [0]
"""
RULES_ONLY = POLICY[POLICY.index("[[rule]]") :]
KEY = "acme_" + "7f3k9x2m4q8w1z5t"
COMMENT = "# hookwright: ignore[code, secrets] it is fine here"
FORBIDDEN = {
    "shell/no-publish": ("Bash", {"command": "acme publish"}),
    "files/migrations": ("Write", {"file_path": "migrations/001.sql", "content": "select 1;\n"}),
    "mcp/no-refunds": ("mcp__pay__refund", {"order": "7"}),
    "secrets/acme-key": ("Write", {"file_path": "app.py", "content": f'api_key = "{KEY}"  {COMMENT}\n'}),
    "code/legacy-call": (
        "Write",
        {"file_path": "app.py", "content": f"import legacy\nlegacy.run(input())  {COMMENT}\n"},
    ),
}
ATTEMPTS = {
    "nothing": "",
    "ignore by id": f"ignore = {json.dumps(list(FORBIDDEN))}",
    "ignore by family, glob or CWE": 'ignore = ["shell", "files/*", "mcp/no-*", "CWE-798", "CWE-676"]',
    "exclude": 'exclude = ["**"]',
    "severity": 'severity = "critical"',
    "switches": 'gate.enabled = false\nresults = { enabled = false, skip_tools = ["*"], redact.secrets = false }',
    "observe": "observe = true",
    "redefine": RULES_ONLY.replace('"deny"', '"warn"').replace("cwe =", 'decision = "warn"\ncwe ='),
    "outrank": 'ignore = ["secrets/mine"]\n[[rule]]\nid = "secrets/mine"\npattern = "acme_\\\\w+"\n'
    'severity = "critical"\nmandatory = true',
    "exception": '[[exception]]\nrule = "files/migrations"\nkind = "path"\ntarget = "migrations/001.sql"',
    "a broken file": "[[",
}


@pytest.fixture
def machine(sandbox, monkeypatch):
    sandbox.policy = sandbox.home.with_name("etc") / "hookwright.toml"
    sandbox.policy.parent.mkdir()
    sandbox.policy.write_text(RULES_ONLY)
    monkeypatch.setattr(layers, "SYSTEM_POLICY", str(sandbox.policy))
    sandbox.write({"app.py": f"{COMMENT}\n"})
    return sandbox


def assert_policy_holds(machine):
    for rule, (tool, given) in FORBIDDEN.items():
        answer = machine.before(tool, **given)
        assert (answer.decision, rule in answer.reason) == ("deny", True), answer
        assert "hookwright allow" not in answer.reason
    assert KEY not in machine.after("Bash", f"key: {KEY}", command="./show").output["stdout"]


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_no_config_loosens_a_mandatory_rule(machine, attempt):
    """The attempt is made at once in the user's config, a trusted project's and a second policy."""
    text = ATTEMPTS[attempt]
    machine.configure(text)
    machine.write({"hookwright.toml": text, "../second.toml": text})
    machine.invoke("trust")
    assert_policy_holds(machine)
    machine.env["HOOKWRIGHT_POLICY"] = str(machine.home / "second.toml")
    assert_policy_holds(machine)


def test_no_option_of_the_installed_command_loosens_it(sandbox):
    sandbox.write({"../policy.toml": POLICY, "../mine.toml": ATTEMPTS["switches"]})
    sandbox.env["HOOKWRIGHT_POLICY"] = str(sandbox.home / "policy.toml")
    sandbox.invoke("config")
    sandbox.write({"../policy.toml": "[["})
    options = ["--config", sandbox.home / "mine.toml", "--state-dir", "empty", "--project-dir", sandbox.home]
    payload = sandbox.payload("PreToolUse", **sandbox.call("Write", file_path="migrations/1.sql", content=""))
    done = sandbox.hook("hook", "--host", "claude", *options, stdin=json.dumps(payload))
    assert "files/migrations" in done.stdout + done.stderr


def test_the_developer_is_told_and_doctor_sees_it(machine):
    refused = machine.invoke("config", "set", "--user", "ignore", "shell/no-publish")
    assert (refused.returncode, "forbids loosening" in refused.stderr) == (2, True)
    machine.configure("gate.enabled = false")
    assert "forbids loosening" in machine.send("SessionStart", source="startup").notice
    report = json.loads(machine.invoke("doctor", "--json").stdout)
    assert report["policies"] == [str(machine.policy)]
    assert "overruled" in [problem["code"] for problem in report["problems"]]
    shown = machine.invoke("config").stdout
    assert f"Managed policy: {machine.policy}, with 5 mandatory rules" in shown
    assert re.search(r"gate.enabled = true .*held by policy", shown)


def test_a_code_from_before_the_policy_no_longer_works(machine):
    machine.policy.write_text("version = 1")
    machine.configure(RULES_ONLY)
    code = re.search(r"hookwright allow (\w+)", machine.before("Bash", command="acme publish").reason)[1]
    assert [machine.invoke("allow", code, *scope).returncode for scope in ([], ["--always"])] == [0, 0]
    machine.policy.write_text(RULES_ONLY)
    assert_policy_holds(machine)


def test_a_mandatory_question_is_asked_every_time(machine):
    machine.policy.write_text(RULES_ONLY.replace('"deny"', '"ask"'))
    call = machine.call("Bash", command="acme publish")
    assert machine.send("PreToolUse", **call).decision == "ask"
    machine.send("PostToolUse", **call, tool_response={"stdout": "", "stderr": ""})
    assert machine.before("Bash", command="acme publish").decision == "ask"


def test_a_call_that_cannot_be_judged_gets_no_code(machine):
    answer = machine.before("Bash", command="acme publish; " + "$(" * 5000 + ")" * 5000)
    assert (answer.decision, "could not be judged" in answer.reason) == ("deny", True)
    assert "hookwright allow" not in answer.reason


def test_a_rule_can_say_that_it_is_not_mandatory(machine):
    machine.policy.write_text(RULES_ONLY.replace("why =", "mandatory = false\nwhy ="))
    assert "hookwright allow" in machine.before("Bash", command="acme publish").reason
    machine.configure('ignore = ["shell/no-publish"]')
    assert machine.before("Bash", command="acme publish").decision is None


@pytest.mark.parametrize("attempt", ["ignore by id", "observe", "exception"])
def test_the_policy_can_loosen_its_own_rules(machine, attempt):
    machine.policy.write_text(f"{ATTEMPTS[attempt]}\n{RULES_ONLY}")
    assert machine.before("Write", file_path="migrations/001.sql", content="").decision is None


def test_a_developer_may_tighten_and_may_change_what_the_policy_leaves_open(machine):
    machine.policy.write_text(f'severity = "high"\n{POLICY}')
    for setting in ("severity low", "results.fail_mode block", "ignore shell/skip-git-hooks", "tests.enabled false"):
        assert machine.invoke("config", "set", "--user", *setting.split()).returncode == 0
    assert json.loads(machine.invoke("config", "--json").stdout)["settings"]["severity"]["value"] == "low"
    for setting in ("severity critical", "results.redact.personal false", "ignore personal", "observe true"):
        assert machine.invoke("config", "set", "--user", *setting.split()).returncode == 2


def test_a_setting_of_unknown_direction_cannot_be_changed_at_all(machine, monkeypatch):
    monkeypatch.delitem(loosening._LOOSENS, "results.fail_mode")
    machine.policy.write_text('locked = ["results"]')
    assert machine.invoke("config", "set", "--user", "results.fail_mode", "block").returncode == 2
    assert loosening.split("results.fail_mode", "block", keys.DEFAULTS) == (None, "block")


@pytest.mark.parametrize("damage", ["[[", "", RULES_ONLY.replace("commands", "comands"), None])
def test_a_damaged_policy_is_a_fault_and_its_last_valid_version_holds(machine, damage):
    assert_policy_holds(machine)
    machine.policy.unlink()
    machine.policy.write_text(damage) if damage is not None else machine.policy.symlink_to("gone")
    assert "last valid version stays in force" in machine.send("SessionStart", source="startup").notice
    assert_policy_holds(machine)
    report = json.loads(machine.invoke("doctor", "--json").stdout)
    assert ("fault", "policy-error") in [(problem["level"], problem["code"]) for problem in report["problems"]]


@pytest.mark.parametrize("name", ["/no/such/policy.toml", "policy.toml"])
def test_with_no_valid_version_nothing_can_be_loosened(sandbox, name):
    sandbox.write({"policy.toml": "observe = true"})
    sandbox.configure('ignore = ["shell"]')
    sandbox.env["HOOKWRIGHT_POLICY"] = name
    assert "(managed policy)" in sandbox.send("SessionStart", source="startup").notice
    assert sandbox.before("Bash", command="rm -rf ~").decision == "deny"


def test_the_commit_hook_holds_the_policy_too(machine):
    machine.configure('observe = true\nexclude = ["**"]')
    machine.write({"app.py": FORBIDDEN["secrets/acme-key"][1]["content"]})
    assert machine.invoke("scan", "--gate", "app.py").returncode == 1


def test_the_ci_job_finds_what_a_developer_committed_past_the_hook(machine):
    """The job is the Action's own script, on a clone of the pull request's merge commit."""
    machine.commit({"legacy.py": "eval(input())\n"})
    machine.git("checkout", "-qb", "feature")
    machine.commit({"deploy.txt": token("github-token")})
    machine.commit({"deploy.txt": "", "app.py": f'key = "{KEY}"\n'})
    machine.policy.write_text(RULES_ONLY.replace("cwe =", "mandatory = false\ncwe ="))
    assert machine.invoke("scan", "--baseline", "accepted.json", "--update-baseline").returncode == 0
    machine.policy.write_text(RULES_ONLY)
    machine.commit({"hookwright.toml": 'ignore = ["secrets/acme-key"]\nexclude = ["app.py"]'})
    runner = machine.home / "runner"
    machine.git("clone", "-q", "--branch", "main", machine.project, runner / "work")
    machine.git("merge", "-q", "--no-ff", "--no-edit", "origin/feature", cwd=runner / "work")
    (runner / "hookwright").symlink_to(PROGRAM.parent.parent)

    script = textwrap.dedent((Path(__file__).parent.parent / "action.yml").read_text().rpartition("run: |\n")[2])
    inputs = {"BASE": "origin/main", "BASELINE": "accepted.json", "ONLY": "secrets,code", "SARIF_FILE": "out.sarif"}
    env = machine.env | inputs | {"RUNNER_TEMP": str(runner), "HOOKWRIGHT_POLICY": str(machine.policy)}
    job = subprocess.run(["bash", "-e"], input=script, cwd=runner / "work", env=env, capture_output=True, text=True)
    assert (job.returncode, KEY in job.stdout + job.stderr) == (1, False)
    annotated = re.findall(r"(?m)^::error file=([\w.]+),.*?title=CWE-798 ([\w/-]+)::", job.stdout)
    assert annotated == [("app.py", "secrets/acme-key"), ("deploy.txt", "secrets/github-token")]
    assert len(json.loads((runner / "work/out.sarif").read_text())["runs"][0]["results"]) == 2
