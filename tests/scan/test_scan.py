import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from sarif_pydantic import Sarif

from tests.support.sandbox import PROGRAM
from tests.support.tokens import password, token

TOKEN = token("github-token")
SOURCE = f'# café\nimport pickle\nname = "é"; key = "{TOKEN}"\n\ndef load(data):\n    return pickle.loads(data)\n'


def scan(sandbox, *arguments):
    return report_of(sandbox.invoke("scan", "--format", "json", *arguments))


def report_of(done):
    report = json.loads(done.stdout)
    assert done.returncode == bool(report["findings"])
    assert TOKEN not in done.stdout
    return report


def places(report):
    return [(hit["path"], hit["line"], hit["cwe"]) for hit in report["findings"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1"])
def test_findings_do_not_depend_on_how_a_file_was_saved(sandbox, encoding):
    sandbox.write({"lf.py": SOURCE.encode(encoding), "crlf.py": SOURCE.replace("\n", "\r\n").encode(encoding)})
    findings = scan(sandbox)["findings"]
    assert [(hit["line"], hit["column"], hit["cwe"]) for hit in findings] == [(3, 20, 798), (6, 12, 502)] * 2
    assert findings[0].keys() == {"rule", "cwe", "severity", "path", "line", "column", "message"}


def test_bare_carriage_returns_and_a_stray_nul_change_nothing(sandbox):
    sandbox.write({"cr.py": SOURCE.replace("\n", "\r"), "nul.py": SOURCE + "# \0\n"})
    assert [place[1:] for place in places(scan(sandbox))] == [(3, 798), (6, 502)] * 2


def test_a_stray_nul_at_the_start_does_not_make_a_file_pass_for_utf16(sandbox):
    sandbox.write({f"{name}.txt": f"{name[:-1]}\0\n{TOKEN}\n".ljust(100) for name in ("a", "ab")})
    assert [place[1:] for place in places(scan(sandbox))] == [(2, 798)] * 2


def test_it_sees_the_tree_as_git_does_and_says_what_it_skipped(sandbox):
    sandbox.commit({"tracked.log": TOKEN, "gone.txt": TOKEN})
    sandbox.write(
        {".gitignore": "*.log\nout/\n", "a.log": TOKEN, "out/b": TOKEN, "new": TOKEN, "pic": b"\0\0\1\0\1\0\xff"}
    )
    (sandbox.project / "gone.txt").unlink()
    (sandbox.project / "link").symlink_to("a.log")
    report = scan(sandbox)
    assert [hit["path"] for hit in report["findings"]] == ["new", "tracked.log"]
    assert report["skipped"] == [{"path": "link", "reason": "symbolic link"}, {"path": "pic", "reason": "binary"}]
    assert [hit["path"] for hit in scan(sandbox, "link", "out")["findings"]] == ["link", "out/b"]
    assert "Skipped 1 file (binary): pic" in sandbox.invoke("scan").stdout


def test_many_files_outside_a_repository_come_in_order(sandbox):
    sandbox.write({f"../loose/{number:03}.txt": TOKEN for number in range(200)})
    os.mkfifo(sandbox.home / "loose/pipe")
    report = report_of(sandbox.cli("scan", "--format", "json", cwd=sandbox.home / "loose"))
    assert [hit["path"] for hit in report["findings"]] == [f"{number:03}.txt" for number in range(200)]
    assert report["skipped"] == [{"path": "pipe", "reason": "it is not a regular file"}]


def test_changed_and_staged_report_only_what_is_new(sandbox):
    sandbox.commit({"old.py": SOURCE})
    sandbox.git("mv", "old.py", "moved.py")
    sandbox.write({"moved.py": f'{SOURCE}db_password = "{password()}"\n'})
    sandbox.git("add", "-A")
    sandbox.write({"moved.py": SOURCE, "untracked.txt": TOKEN})
    assert places(scan(sandbox, "--staged")) == [("moved.py", 7, 798)]
    assert places(scan(sandbox, "--changed")) == [("untracked.txt", 1, 798)]


def test_only_and_severity_narrow_the_scan_and_suppression_is_announced(sandbox):
    sandbox.write({"a.py": SOURCE})
    assert places(scan(sandbox, "--only", "code")) == [("a.py", 6, 502)]
    assert scan(sandbox, "--severity", "critical")["findings"] == []
    sandbox.write({"hookwright.toml": 'ignore = ["CWE-502", "secrets"]'})
    done = sandbox.invoke("scan")
    assert done.returncode == 0
    assert "suppressed 2 findings" in done.stderr


def test_gate_reports_just_what_the_gate_would_refuse(sandbox):
    sandbox.write({"test_a.py": SOURCE})
    assert places(scan(sandbox, "--gate")) == [("test_a.py", 3, 798)]
    sandbox.configure("[gate]\nenabled = false")
    assert sandbox.invoke("scan", "--gate").stdout == ""


def test_a_huge_staged_file_is_reported_as_skipped_and_the_rest_is_scanned(sandbox):
    sandbox.write({"data.csv": "1,2\n" * 9_000_000, "last.txt": TOKEN})
    sandbox.git("add", "-A")
    assert places(scan(sandbox, "--staged")) == [("last.txt", 1, 798)]
    assert "larger than 32 MB" in sandbox.invoke("scan", "--staged", "--gate", "data.csv").stdout


def test_sarif_is_read_back_by_a_sarif_library(sandbox):
    sandbox.write({"sp ace.py": SOURCE})
    (run,) = Sarif.model_validate_json(sandbox.invoke("scan", "--format", "sarif").stdout).runs
    assert {rule.id for rule in run.tool.driver.rules} == {result.rule_id for result in run.results}
    place = run.results[0].locations[0].physical_location
    assert (place.artifact_location.uri, place.region.start_line) == ("sp%20ace.py", 3)


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["absent"], "no such file"), (["--only", "secret"], "did you mean secrets?")]
)
def test_bad_arguments_name_the_cause(sandbox, arguments, cause):
    done = sandbox.invoke("scan", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize("no_colour", [False, True])
def test_a_terminal_gets_progress_and_colour_unless_told_otherwise(sandbox, no_colour):
    sandbox.write({"a.txt": TOKEN})
    screen, terminal = pty.openpty()
    env = {**sandbox.env, "TERM": "xterm", **({"NO_COLOR": "1"} if no_colour else {})}
    subprocess.run([PROGRAM, "scan"], cwd=sandbox.project, env=env, stdout=terminal, stderr=terminal)
    os.set_blocking(screen, False)
    shown = os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert b"Scanning" in shown
    assert (b"31m" in shown) is not no_colour


def test_this_repository_passes_its_own_scan(sandbox):
    assert report_of(sandbox.cli("scan", "--format", "json", cwd=Path(__file__).parents[2]))["findings"] == []
