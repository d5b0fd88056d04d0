import json

import pytest

from tests.support.tokens import token

KEY = token("github-token")
SOURCE = f'import pickle\nkey = "{KEY}"\n\ndef load(data):\n    return pickle.loads(data)\n'
BASELINE = ("--baseline", "accepted.json")


@pytest.fixture
def accepted(sandbox):
    sandbox.write({"src/a.py": SOURCE, "b.txt": KEY})
    assert sandbox.invoke("scan", *BASELINE, "--update-baseline").returncode == 0
    return sandbox


def scan(sandbox, *arguments):
    report = json.loads(sandbox.invoke("scan", *BASELINE, "--format", "json", *arguments).stdout)
    return [(hit["path"], hit["line"]) for hit in report["findings"]], [entry["path"] for entry in report["gone"]]


def test_the_last_entry_can_be_deleted_by_hand(accepted):
    lines = accepted.read("accepted.json").splitlines()
    accepted.write({"accepted.json": "\n".join(lines[:-3] + lines[-2:])})
    assert scan(accepted) == ([("src/a.py", 2)], [])


def test_it_holds_no_secret_and_survives_moved_lines_and_another_folder(accepted):
    saved = accepted.read("accepted.json")
    assert KEY[4:12] not in saved
    accepted.write({"src/a.py": "\r\n\r\n" + SOURCE.replace("(data)\n", "( data )\n").replace("\n", "\r\n")})
    assert scan(accepted) == ([], [])
    assert accepted.invoke("scan", "--baseline", "../accepted.json", cwd=accepted.project / "src").returncode == 0
    accepted.invoke("scan", *BASELINE, "--update-baseline")
    assert accepted.read("accepted.json") == saved


def test_a_stored_baseline_keeps_its_meaning(sandbox):
    entry = {"path": "a.py", "rule": "code/python-eval", "severity": "high", "fingerprint": "fd88226548328afe"}
    sandbox.write({"a.py": "eval(input())\n", "accepted.json": json.dumps({"version": 1, "accepted": [entry]})})
    assert scan(sandbox) == ([], [])


def test_another_value_or_one_more_use_is_new(accepted):
    accepted.write({"b.txt": f"{KEY}\n{KEY}", "src/a.py": SOURCE.replace(KEY, token("github-token", 1))})
    assert scan(accepted) == ([("b.txt", 2), ("src/a.py", 2)], ["src/a.py"])


def test_an_entry_is_gone_only_if_the_scan_would_have_found_it(accepted):
    (accepted.project / "b.txt").unlink()
    for narrower in (["src"], ["--only", "code"], ["--severity", "critical"]):
        assert scan(accepted, *narrower) == ([], [])
        accepted.invoke("scan", *BASELINE, "--update-baseline", *narrower)
    done = accepted.invoke("scan", *BASELINE)
    assert (done.returncode, "Gone: b.txt" in done.stderr) == (0, True)
    assert "0 added, 1 removed" in accepted.invoke("scan", *BASELINE, "--update-baseline").stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"version": 2}', "Upgrade"), ("<<<<<<< HEAD", "line 1"), ('{"version": 1, "accepted": [{}]}', "`path`")],
)
def test_a_file_that_is_no_baseline_is_named_and_left_alone(sandbox, content, cause):
    sandbox.write({"accepted.json": content})
    done = sandbox.invoke("scan", *BASELINE, "--update-baseline")
    assert (done.returncode, cause in done.stderr, sandbox.read("accepted.json")) == (2, True, content)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (BASELINE, "--update-baseline to create"),
        (["--update-baseline"], "needs --baseline"),
        ([*BASELINE, "--update-baseline", "--staged"], "leave out --staged"),
    ],
)
def test_bad_arguments_name_the_cause(sandbox, arguments, cause):
    done = sandbox.invoke("scan", *arguments)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_an_entry_accepts_nothing_outside_the_file_that_it_names(accepted):
    accepted.write({"accepted.json": accepted.read("accepted.json").replace("b.txt", "example.txt")})
    assert scan(accepted) == ([("b.txt", 1)], ["example.txt"])
