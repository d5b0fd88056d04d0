"""The files that users edit open in each encoding in which 0.1.0 read them."""

import json

import pytest

from hookwright.testing import load_fixtures
from tests.support.releases import Upgraded

USER_CONFIG = "../.config/hookwright/hookwright.toml"
SETTINGS = ".claude/settings.local.json"


@pytest.fixture
def user(tmp_path):
    return Upgraded(tmp_path.resolve(), "0.1.0")


@pytest.fixture(params=["utf-16-le", "utf-16-be", "utf-32-le with a mark", "utf-32-be with a mark", "latin-1"])
def encode(request):
    codec, _, mark = request.param.partition(" ")
    return lambda text: ("\ufeff" * bool(mark) + text).encode(codec)


def test_configs_are_in_force(user, encode):
    user.write(
        {
            USER_CONFIG: encode('[identity]\nowner = "José"\n'),
            "hookwright.toml": encode('severity = "low"\n'),
            ".vcp/config.json": encode('{"compliance": ["gdpr"]}'),
        }
    )
    shown = json.loads(user.invoke("config", "--json").stdout)
    values = [shown["settings"][key]["value"] for key in ("identity.owner", "severity", "standards.compliance")]
    assert (values, shown["problems"]) == (["José", "low", ["gdpr"]], [])


def test_an_edited_config_keeps_its_encoding(user, encode):
    user.write({"hookwright.toml": encode('# café\nseverity = "low"\n')})
    user.invoke("config", "set", "severity", "medium")
    assert (user.project / "hookwright.toml").read_bytes() == encode('# café\nseverity = "medium"\n')


def test_fixtures_expectations_and_stand_ins_are_read(user, encode):
    folder = user.project / ".claude/fixtures"
    user.write({file: encode(user.read(file)) for file in folder.rglob("*") if file.is_file()})
    assert len(load_fixtures(folder)) == 3
    assert user.invoke("run", "sh guard.sh", folder, "--event", "PreToolUse").stdout.endswith("2 run, 0 failed\n")
    assert user.invoke("scan", folder).returncode == 0
    (folder / ".hookwright-stand-ins").unlink()
    assert user.invoke("scan", folder).returncode == 1


@pytest.mark.parametrize(("owner", "decision"), [("José", None), ("Josè", "deny")])
def test_a_lock_keeps_out_all_but_its_owner(user, encode, owner, decision):
    user.configure(
        '[identity]\nowner = "José"\nscope = "app"\nhost = "desk"\ntarget = "app"\n[action_guard]\nenabled = true\n'
    )
    lock = f"OWNER: {owner}\nSCOPE: app\nHOST: desk\nTARGET: app\nSESSION: {user.session}\n"
    user.write({"LOCK.txt": encode(lock)})
    assert user.before("Write", file_path="new.py", content="x = 1\n").decision == decision


def test_uninstall_takes_the_hooks_out_of_an_agents_settings(user, encode):
    user.write({SETTINGS: encode(user.read(SETTINGS))})
    assert user.invoke("uninstall").returncode == 0
    assert json.loads((user.project / SETTINGS).read_bytes()) == json.loads(user.notes["before_init"][SETTINGS])


def test_a_latin1_fixture_keeps_its_letters(user):
    user.write({"old/a.json": '{"hook_event_name": "UserPromptSubmit", "prompt": "café"}'.encode("latin-1")})
    assert [fixture.input["prompt"] for fixture in load_fixtures(user.project / "old")] == ["café"]
