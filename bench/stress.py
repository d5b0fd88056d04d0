"""Calls late in a long session. In CPU time, git's included."""

import json
import resource
import statistics

import hookwright
from hookwright.system.folders import folders_of
from hookwright.workspace.command_times import CommandEnded, CommandStarted
from hookwright.workspace.session import Session
from hookwright.workspace.writes import WriteDone, WritePlanned

CALLS = 10_000
FILES = 200
SLOWDOWN = 2
ROUNDS = 9


def measure(harness):
    """Two sessions take turns on the same files, so that only the length of their journals differs."""
    sessions = ("short", "long")
    build = json.loads(harness.payload("Bash", {"command": "make"}))
    built = json.loads(harness.payload("Bash", {"command": "make"}, "done"))
    for session in sessions:
        cost(harness, build | {"session_id": session, "hook_event_name": "SessionStart", "source": "startup"})
    Session(folders_of(harness.env).state, "long").remember(earlier_calls())
    for session in sessions:
        cost(harness, build | {"session_id": session})
    for number in range(FILES):
        (harness.project / f"src/f{number}.py").write_text(f"x = {number}\n")
    for session in sessions:
        cost(harness, built | {"session_id": session})

    remove = json.loads(harness.payload("Bash", {"command": "rm src/f0.py"}))
    stop = build | {"hook_event_name": "Stop", "stop_hook_active": False, "last_assistant_message": "Done."}
    for name, payload in (("`rm`", remove), ("Stop", stop)):
        rounds = [[cost(harness, payload | {"session_id": session})[0] for session in sessions] for _ in range(ROUNDS)]
        first, late = map(statistics.median, zip(*rounds, strict=True))
        shown = f"{late * 1000:.0f} ms, {late / first:.1f} times the first"
        yield f"{name} after {CALLS:,} calls", shown, f"at most {SLOWDOWN}", late <= SLOWDOWN * first


def earlier_calls():
    """What three commands to each write leave about authorship. Making the calls would take minutes."""
    for number in range(CALLS):
        call, at = f"toolu_{number:024}", 1_700_000_000 * 10**9 + number * 10**9
        if number % 4:
            yield from (CommandStarted(call, at), CommandEnded(call, at + 10**8))
        else:
            path, before, after = f"{number % FILES:012x}", f"{number:016x}", f"{number + FILES:016x}"
            yield from (WritePlanned(call, path, before, after, at), WriteDone(call, path, after))


def cost(harness, payload):
    """Return the seconds that an answer takes, and the answer."""
    started = cpu_seconds()
    reply = hookwright.respond(payload, env=harness.env).stdout
    return cpu_seconds() - started, reply


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)
