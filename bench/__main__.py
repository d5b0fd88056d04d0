"""Prints the tables of docs/performance.md. Arguments choose among the `PARTS`."""

import sys
import tempfile
from pathlib import Path

from bench import calls, checkpoints, dense, growth, history, memory, session, stress, swarm, throughput
from bench.harness import BIN, Harness, install_peers
from hookwright.resident.launcher import hook_program

PARTS = {
    "session": session.measure,
    "calls": calls.measure,
    "swarm": swarm.measure,
    "memory": memory.measure,
    "pipeline": throughput.pipeline,
    "scan": throughput.scan,
    "growth": growth.measure,
    "dense": dense.measure,
    "stress": stress.measure,
    "checkpoints": checkpoints.measure,
    "history": history.measure,
}

chosen = sys.argv[1:] or PARTS
if {"calls", "scan"} & set(chosen):
    install_peers()
print("| Work | Measured | Target | Met |\n|---|---|---|---|")
for part in chosen:
    with tempfile.TemporaryDirectory(prefix="bench") as home:
        harness = Harness(Path(home))
        try:
            harness.run(*hook_program(), *calls.HOOK, input=harness.commands()[0])
            harness.run(BIN / "hookwright", "server", "status", check=True)  # Waits until it is warm.
            for work, measured, target, met in PARTS[part](harness):
                print(f"| {work} | {measured} | {target} | {'yes' if met else 'no'} |", flush=True)
        finally:
            harness.run(BIN / "hookwright", "server", "stop")
