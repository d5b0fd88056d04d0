"""Many calls at once on one core: with no server, and beside slow transformer scripts."""

import json
import os
import statistics
import subprocess
import time
from contextlib import contextmanager
from itertools import chain, cycle, islice

from bench.calls import HOOK
from bench.harness import BIN
from hookwright.resident.launcher import compiled_relay, python_relay

CALLS = 64
ROUNDS = 5
SCRIPTS, SCRIPT_SECONDS = 16, 6


@contextmanager
def one_core():
    """A server that starts in here inherits the core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def launch(harness, relay, files):
    calls = []
    for file in files:
        with file.open("rb") as payload:
            options = {"stdin": payload, "stdout": subprocess.PIPE, "cwd": harness.project, "env": harness.env}
            calls.append(subprocess.Popen([*relay, *HOOK], **options))
    return calls


def count_refused(calls):
    return sum(b'"deny"' in call.communicate()[0] or call.returncode != 0 for call in calls)


def swarm(harness, relay, files):
    """Return the seconds until the last reply, and how many calls were refused."""
    started = time.perf_counter()
    refused = count_refused(launch(harness, relay, files))
    return time.perf_counter() - started, refused


def server(harness, command):
    harness.run(BIN / "hookwright", "server", command, check=True)


def cold_and_warm(harness, relay, files):
    for _ in range(ROUNDS):
        server(harness, "stop")
        cold = swarm(harness, relay, files)
        server(harness, "status")  # Waits until it is warm.
        swarm(harness, relay, files)
        yield cold, swarm(harness, relay, files)


def beside_scripts(harness, relay, files):
    script = json.dumps(f'sleep {SCRIPT_SECONDS}; echo \'{{"action": "pass"}}\'')
    config = harness.home / ".config/hookwright/hookwright.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(f"[[results.transform]]\nmatcher = 'Bash'\ncommand = {script}\n")
    result = harness.saved(harness.payload("Bash", {"command": "make"}, "done"))
    for _ in range(ROUNDS):
        alone = swarm(harness, relay, files)
        slow = launch(harness, relay, [result] * SCRIPTS)
        time.sleep(SCRIPT_SECONDS / 3)
        yield swarm(harness, relay, files), alone
        assert not count_refused(slow)


def row(work, rounds, other, limit):
    pairs = list(rounds)
    ours, theirs = (statistics.median(seconds for seconds, _ in side) for side in zip(*pairs, strict=True))
    refused = sum(count for pair in pairs for _, count in pair)
    shown = f"{ours:.2f} s: {ours / theirs:.1f} times {other} ({theirs:.2f} s), {refused} refused"
    return work, shown, f"at most {limit}, none refused", ours <= limit * theirs and not refused


def measure(harness):
    files = [harness.saved(payload) for payload in islice(cycle(harness.commands()), CALLS)]
    relay = [compiled_relay()]
    writes = (file for file in map(harness.saved, harness.writes()) if not swarm(harness, relay, [file])[1])
    kinds = zip(files, writes, map(harness.saved, harness.results(3000)), strict=False)
    mixed = list(islice(chain.from_iterable(kinds), CALLS))  # Without the writes that a rule refuses.
    with one_core():
        yield row(f"{CALLS} Bash calls at once, no server", cold_and_warm(harness, relay, files), "warm", 5)
        yield row("the same, Python relay", cold_and_warm(harness, python_relay(), files), "warm", 5)
        yield row("the same, with writes and results, C relay", cold_and_warm(harness, relay, mixed), "warm", 5)
        work = f"{CALLS} Bash calls at once, while {SCRIPTS} slow scripts run"
        yield row(work, beside_scripts(harness, relay, files), "without", 2)
