"""The memory of all server processes over many calls."""

import os
import re
import shlex
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

from bench import swarm
from bench.calls import HOOK, time_call
from bench.harness import BIN
from hookwright.resident.launcher import hook_program

CALLS = 20_000
FLAT = 1.05
LIMIT = 200
SETTLING_SECONDS = 5


def megabytes(harness):
    server = int(re.search(rb"pid (\d+)", harness.run(BIN / "hookwright", "server", "status").stdout)[1])
    return megabytes_of_session(server)


def megabytes_of_session(leader):
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(process.name)) == leader:
                total += sum(map(int, re.findall(r"(?m)^Pss:\s+(\d+)", (process / "smaps_rollup").read_text())))
    return total / 1024


def measure(harness):
    command = shlex.join([*hook_program(), *HOOK])
    writes, results = ([*map(harness.saved, payloads)] for payloads in (harness.writes(), harness.results(30_000)))
    mixed = cycle([*map(harness.saved, harness.commands() * 40), *writes, *results])

    def after(calls):
        for payload in islice(mixed, calls):
            time_call(command, payload, harness.env)
        return megabytes(harness)

    sizes = [after(CALLS // 4) for _ in range(4)]
    shown = f"{', '.join(f'{size:.0f}' for size in sizes)} MB after each {CALLS // 4:,} calls"
    flat = max(sizes) < FLAT * sizes[0]
    yield "server memory (PSS)", shown, f"under {LIMIT}, flat", flat and max(sizes) < LIMIT

    swarm.swarm(harness, hook_program(), [*writes[: swarm.CALLS // 2], *results[: swarm.CALLS // 2]])
    at_once = megabytes(harness)
    time.sleep(SETTLING_SECONDS)
    settled = megabytes(harness)
    shown = f"{at_once:.0f} MB, and {settled:.0f} MB after {SETTLING_SECONDS} s"
    yield f"the same, after {swarm.CALLS} writes and results at once", shown, f"under {LIMIT}", at_once < LIMIT
