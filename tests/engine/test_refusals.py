import os
import re
from concurrent.futures import ThreadPoolExecutor

from tests.support.tokens import token

TOKEN = token("github-token")
CALL = {"command": f"deploy --token {TOKEN}"}


def refuse_and_allow(sandbox):
    code = re.search(r"hookwright allow (\w+)", sandbox.before("Bash", **CALL).reason)[1]
    return sandbox.invoke("allow", code)


def test_a_code_shows_the_call_and_lets_exactly_that_call_through_once(sandbox):
    shown = refuse_and_allow(sandbox).stdout
    assert "deploy --token [github-token]" in shown
    assert sandbox.before("Bash", command=CALL["command"] + " --force").decision == "deny"
    allowed = sandbox.before("Bash", **CALL, description="Worded anew")
    assert allowed.decision is None
    assert "as you allowed" in allowed.notice
    assert sandbox.before("Bash", **CALL).decision == "deny"


def test_a_code_is_valid_only_in_its_project(sandbox):
    refuse_and_allow(sandbox)
    elsewhere = sandbox.send("PreToolUse", **sandbox.call("Bash", **CALL), cwd=str(sandbox.home))
    assert elsewhere.decision == "deny"


def test_a_code_expires(sandbox):
    refuse_and_allow(sandbox)
    (leave,) = sandbox.state.rglob("*.allowed")
    os.utime(leave, (leave.stat().st_mtime - 16 * 60,) * 2)
    assert sandbox.before("Bash", **CALL).decision == "deny"


def test_of_parallel_calls_one_gets_through(sandbox):
    refuse_and_allow(sandbox)
    with ThreadPoolExecutor(8) as pool:
        decisions = list(pool.map(lambda _: sandbox.before("Bash", **CALL).decision, range(8)))
    assert decisions.count(None) == 1


def test_an_unknown_code_is_an_error(sandbox):
    done = sandbox.invoke("allow", "../key-v1")
    assert done.returncode == 2
    assert "hookwright log" in done.stderr
