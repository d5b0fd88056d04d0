"""The result pipeline and `scan`, on large input."""

import shutil
import time

import hookwright
from bench.rig import BIN, PEERS, STDLIB

PACKAGES = ("asyncio", "concurrent", "ctypes", "email", "http", "idlelib", "importlib", "json", "logging", "unittest")


def best_of(runs, work, clock=time.perf_counter):
    def timed():
        started = clock()
        work()
        return clock() - started

    return min(timed() for _ in range(runs))


def pipeline(rig):
    text = "".join(rig.outputs())

    def seconds(size):
        payloads = [rig.payload("Bash", {"command": "make"}, text[at : at + size]) for at in range(0, 5_000_000, size)]
        return best_of(5, lambda: [hookwright.respond(p, env=rig.env) for p in payloads], time.process_time) / len(
            payloads
        )

    small, large = seconds(100_000), seconds(1_000_000)
    yield "result pipeline, one core", f"{0.1 / small:.0f} MB/s", "at least 30", 0.1 / small >= 30
    yield "ten times the input", f"{large / small:.1f} times the time", "at most 11", large / small <= 11


def scan(rig):
    tree = rig.home / "tree"
    for name in (*PACKAGES, "test"):
        shutil.copytree(STDLIB / name, tree / name, ignore=shutil.ignore_patterns("__pycache__"))
    megabytes = sum(path.stat().st_size for path in tree.rglob("*") if path.is_file()) / 1e6
    rig.project = tree
    ours = best_of(3, lambda: rig.run(BIN / "hookwright", "scan", "--only", "secrets"))
    theirs = best_of(
        1, lambda: rig.run(PEERS / "py/bin/detect-secrets", "scan", "--all-files", "--no-verify", check=True)
    )
    shown = f"{ours:.2f} s against {theirs:.0f} s: {theirs / ours:.0f} times as fast"
    yield (
        f"`scan --only secrets` of {megabytes:.0f} MB, beside detect-secrets",
        shown,
        "at least 200",
        theirs / ours >= 200,
    )
