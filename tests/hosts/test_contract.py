"""The same situations through every host, each read as that host reads a reply."""

import pytest

from hookwright.hosts import HOSTS, get_host
from tests.support.dialects import DIALECTS
from tests.support.sandbox import PAYLOADS
from tests.support.tokens import token

TOKEN = token("github-token")
RECORDED = sorted(path.relative_to(PAYLOADS).with_suffix("").as_posix() for path in PAYLOADS.rglob("*.json"))


@pytest.fixture(params=HOSTS)
def agent(request, sandbox):
    return DIALECTS[request.param](sandbox)


def test_ordinary_work_gets_no_reply(agent):
    assert agent.write("notes.txt", "hello\n").silent
    assert agent.shell("ls -l").silent
    assert agent.shell_result("ls -l", "total 0\n").silent


def test_a_secret_is_refused_in_a_file_and_in_a_command(agent):
    for outcome in (agent.write("app.py", f'\nKEY = "{TOKEN}"\n'), agent.shell(f"gh auth login -t {TOKEN}")):
        assert outcome.denied
        assert "CWE-798 secrets/github-token" in outcome.reason
        assert TOKEN[4:] not in repr(outcome.reply)
    assert "app.py:2" in agent.write("app.py", f'\nKEY = "{TOKEN}"\n').reason


def test_an_ask_prompts_the_user_or_is_refused_with_a_code(agent):
    outcome = agent.write("hookwright.toml", "debug = true\n")
    assert outcome.asked if agent.capabilities.asks else outcome.denied
    assert "hookwright allow " in outcome.reason


def test_a_secret_in_a_result_is_masked_or_its_read_refused(agent, sandbox):
    text = f"before\ntoken {TOKEN}\nafter\n"
    sandbox.write({"build.log": text})
    outcome = agent.shell_result("cat build.log", text)
    if agent.capabilities.replaces_results:
        assert "before\ntoken [hookwright:github-token:" in outcome.result
        assert TOKEN[4:] not in repr(outcome.reply)
    else:
        assert "hookwright clean build.log" in agent.shell("cat build.log").reason
        assert "Do not repeat any credential" in outcome.to_model + agent.prompt("Go on.").to_model


def test_a_mask_is_restored_or_else_refused(agent, sandbox):
    sandbox.write({"app.ini": f"token = {TOKEN}\n"})
    masked = sandbox.invoke("clean", "app.ini").stdout
    outcome = agent.write("app.ini", masked + "retries = 5\n")
    if agent.capabilities.rewrites_input:
        assert outcome.input["content"] == f"token = {TOKEN}\nretries = 5\n"
    else:
        assert outcome.denied


def test_a_note_reaches_the_model_once_by_the_next_prompt(agent):
    outcomes = [
        agent.write("test_it.py", "def test_it():\n    run()\n"),
        agent.shell_result("ls", ""),
        agent.prompt("Go on."),
        agent.prompt("And again."),
    ]
    assert sum("test_it" in outcome.to_model for outcome in outcomes) == 1


def test_an_unknown_tool_or_event_gets_no_reply(agent):
    assert agent.send(agent.before_tool, tool_name="Teleport", tool_input={"to": 1}).silent
    assert agent.send("SomethingNew").silent


def test_an_unreadable_payload_denies_only_before_a_tool(agent, sandbox):
    def fire(event):
        reply = sandbox.hook("hook", "--host", agent.name, "--event", event, stdin=b"\xff{")
        return agent.read(event, reply.exit_code, reply.stdout, reply.stderr)

    assert fire(agent.before_tool).denied == agent.capabilities.tested
    notice = fire(agent.stop)
    assert not notice.denied
    assert "could not read" in repr(notice.reply)


@pytest.mark.parametrize("name", RECORDED)
def test_every_real_payload_is_understood_and_passes(sandbox, name):
    host, event, _ = name.split("/")
    payload = sandbox.recorded(name)
    parsed = get_host(host).parse(event, payload, sandbox.project)
    assert not (parsed.call and parsed.call.malformed)
    reply = sandbox.respond(payload, host)
    assert not DIALECTS[host](sandbox).read(event, reply.exit_code, reply.stdout, reply.stderr).denied
    assert "could not" not in reply.stdout + reply.stderr


@pytest.mark.parametrize("host", ["codex", "kimi", "gemini"])
def test_an_unmistakable_payload_overrules_the_flag(sandbox, host):
    agent = DIALECTS[host](sandbox)
    agent.name = "claude"
    assert agent.write("app.py", f'KEY = "{TOKEN}"\n').denied
