"""Transformer scripts and large outputs, in each real agent that can replace a result."""

import json
import re

import pytest

from tests.support.live.agents import save
from tests.support.live.model import DONE, Call

pytestmark = pytest.mark.hosts("codex", "claude", "gemini", "opencode", "opencode1", "pi")

PLANS = "the harbour merger closes in May"
SCRIPT = """\
import json, sys
if "merger" in json.load(sys.stdin)["tool_result"]["content"]:
    {on_plans}
else:
    print(json.dumps({{"action": "pass"}}))
"""


def read_plans_through(trial, on_plans, fail_mode):
    script = trial.agent.home / "scanner.py"
    save(script, SCRIPT.format(on_plans=on_plans))
    entry = f'[[results.transform]]\ncommand = "python3 {script}"\nmatcher = "Read|Bash"\nfail_mode = "{fail_mode}"\n'
    save(trial.agent.home / ".config/hookwright/hookwright.toml", entry)
    trial.prepare({"plans.txt": f"{PLANS}\n"})
    trial.run(trial.agent.read("plans.txt"))


def test_a_script_blocks_a_result(trial):
    read_plans_through(trial, f"print({json.dumps({'action': 'block', 'reason': 'For the board only'})!r})", "pass")
    assert PLANS not in trial.model.sent
    trial.reached("scanner.py blocked it: For the board only")


@pytest.mark.parametrize("fail_mode", ["pass", "block"])
def test_a_script_fails(trial, fail_mode):
    read_plans_through(trial, "sys.exit(1)", fail_mode)
    assert (PLANS in trial.model.sent) is (fail_mode == "pass")
    trial.reached("scanner.py failed because it ended with exit code 1")


@pytest.mark.hosts("claude")
def test_the_file_of_a_large_output_holds_nothing_raw(trial):
    def read_the_end_of_the_file(sent):
        file = re.search(r"/\S+/tool-results/[\w.-]+\.txt", sent)
        return trial.agent.shell(f"tail -n 2 {file[0]} | rev") if file else DONE  # Reversed, no stage would know it.

    steps = "".join(f"step {number} compiled without incident\n" for number in range(2000))
    trial.prepare({"build.log": f"{steps}signing in with {trial.token}\nall done\n"})
    trial.run(trial.agent.shell("cat build.log"), read_the_end_of_the_file)
    trial.reached("signing in with "[::-1], "all done"[::-1])
    assert trial.token[::-1] not in trial.model.sent
    assert not [file for file in trial.agent.home.rglob("tool-results/*") if trial.token in file.read_text()]


@pytest.mark.hosts("claude")
def test_the_echo_of_a_changed_file_stays_out_of_the_model_and_is_masked_in_the_transcript(trial):
    trial.prepare({"notes.txt": f"first\n{PLANS}\nsigning in with {trial.token}\n"})
    path = str(trial.project / "notes.txt")
    trial.run(
        Call("Read", {"file_path": path, "limit": 1}),
        Call("Edit", {"file_path": path, "old_string": "first", "new_string": "second"}),
        trial.agent.shell("head -n 1 notes.txt | rev"),
        trial.agent.write("notes.txt", "third\n"),
    )
    trial.reached("second"[::-1])
    assert trial.text("notes.txt") == "third\n"
    assert PLANS not in trial.model.sent
    transcript = "".join(file.read_text() for file in trial.agent.home.rglob("projects/*/*.jsonl"))
    assert PLANS in transcript
    assert trial.token not in transcript
