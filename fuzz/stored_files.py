"""Fuzzes the managed policy with its exceptions, ignore files, baselines and the records of checkpoints.

uv pip install atheris
python -m fuzz.stored_files -max_total_time=120
"""

import json
import sys
import tomllib
from contextlib import suppress

import atheris
import tomlkit

with atheris.instrument_imports(include=["hookwright.config", "hookwright.rules", "hookwright.checkpoints"]):
    from hookwright.checkpoints import plan, records
    from hookwright.checkpoints.index import Index
    from hookwright.config import validation  # noqa: F401 - imported lazily later, and so not instrumented
    from hookwright.rules import house  # noqa: F401

from fuzz.mutation import damaged, mutated, raise_crashes, scratch_home, text_of
from hookwright.model.finding import UninspectableError
from hookwright.scan import baseline

WORDS = [
    *" \n\r*?[]!#/\\.-^(){}~:",
    "**",
    "../",
    "a",
    "[:alpha:]",
    "files/",
    "shell/",
    "deny",
    "9999-12-31",
    "0001-01-01",
]
POLICY = tomllib.loads("""
observe = false
locked = ["ignore", "gate"]
exclude = ["vendor/"]
trust.remotes = ["a.example/acme/*"]
checkpoints = {enabled = false, max_size = "2 GB"}
rule = [
  {id = "files/migrations", decision = "deny", paths = ["a/**"], on = ["edit", "read"], stops = ["edit a/b"]},
  {id = "shell/deploy", commands = ["make deploy"]},
  {id = "secrets/acme", pattern = "acme_[a-z]{20}"},
]
exception = [
  {rule = "shell/drop-data", kind = "database", target = "a", project = "~/project", expires = "2099-01-01T00:00:00Z"},
]
""")
BASELINE = {"version": 1, "accepted": [{"path": "a", "rule": "code/a", "severity": "high", "fingerprint": "0"}]}
TURN = {"session": "a", "host": "claude", "at": 1}
STEP = {"turn": TURN, "call": "a", "label": "", "finished": True, "changes": [["a.db", [33188, 1, "0"], None]]}
CHECKPOINTS = [{"id": n + 1, "previous": n, "time": 1, "turn": TURN, "files": 1, "steps": [STEP]} for n in range(3)]


def read_policy(given):
    try:
        text = tomlkit.dumps(mutated(given, POLICY, WORDS))
    except ValueError:  # TOML has no null.
        return
    sandbox.write({"../policy.toml": damaged(given, text.encode(errors="surrogatepass")), ".aiignore": ""})
    sandbox.before("Bash", command="cat a/b; dropdb a")


def read_ignore_file(given):
    policy = "files.ignore_files = true\ncheckpoints.enabled = false"
    sandbox.write({"../policy.toml": policy, ".aiignore": f"{text_of(given, WORDS)}\nb\n"})
    sandbox.before("Read", file_path="a/b")


def read_baseline(given):
    sandbox.write({"baseline.json": damaged(given, json.dumps(mutated(given, BASELINE, WORDS)).encode())})
    with suppress(UninspectableError):
        entries = baseline.read(sandbox.project / "baseline.json")
        assert not baseline.compare(entries, entries, bool).gone


def read_checkpoints(given):
    checkpoints = []
    for record in mutated(given, CHECKPOINTS, WORDS):
        with suppress(ValueError):
            checkpoints.append(records.decode(damaged(given, json.dumps(record).encode()), records.Checkpoint))
    names = given.PickValueInList([(), {"a.db"}])
    if target := plan.before_latest_turn(plan.change_log(checkpoints), names, ""):
        plan.make_plan(target, Index(), names)


def one_input(data):
    given = atheris.FuzzedDataProvider(data)
    given.PickValueInList([read_policy, read_ignore_file, read_baseline, read_checkpoints])(given)


if __name__ == "__main__":
    with scratch_home() as sandbox, raise_crashes():
        sandbox.env["HOOKWRIGHT_POLICY"] = str(sandbox.home / "policy.toml")
        sandbox.write({"a/b": "a"})
        atheris.Setup([*sys.argv, "-len_control=0", "-max_len=256"], one_input)
        atheris.Fuzz()
