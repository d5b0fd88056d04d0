"""What checkpoints cost: a save as the server does it, the store's growth, and calls in a large project."""

import json
import random
import shlex
import statistics
import time

from bench.calls import HOOK, comparison_row, time_call, time_interleaved
from bench.harness import sources
from hookwright.checkpoints.saver import save_and_tidy, save_if_due
from hookwright.checkpoints.store import Store
from hookwright.config.schema import Checkpoints
from hookwright.resident.launcher import hook_program
from hookwright.system.folders import folders_of
from hookwright.workspace.project import Workspace

FILE_CHARACTERS = 3000
FILES_PER_FOLDER = 20
DIRTY_FILES = 6000
ROUNDS = 11


def measure(harness):
    text, rng = "".join(sources()), random.Random(0)
    for count in (1000, 60_000):
        harness.project = harness.home / f"files-{count}"
        harness.env["CLAUDE_PROJECT_DIR"] = str(harness.project)
        files = make_project(harness, count, text, rng)
        workspace = Workspace(harness.project, harness.env, folders_of(harness.env))
        store = Store(harness.project, workspace, Checkpoints())

        first = time_save(store)
        yield f"first checkpoint of {count:,} files", f"{first / 1000:.2f} s", "none", True
        size, later, status = disk_usage(harness, store), [], []
        for turn in range(100):
            for file in rng.sample(files, 3):
                with file.open("a") as stream:
                    stream.write(f"# turn {turn}\n")
            later.append(time_save(store))
            if turn < ROUNDS:
                status.append(milliseconds(lambda: harness.run("git", "status", check=True)))
        ours, theirs = statistics.median(later[:ROUNDS]), statistics.median(status)
        yield "a later one, after 3 edits", *comparison_row(ours, theirs, "`git status`", 2)
        growth = (disk_usage(harness, store) - size) / 1024
        yield "100 such turns", f"{growth:.1f} MB", "under 10", growth < 10

    commands = {"cat": "cat", "ours": shlex.join([*hook_program(), *HOOK])}
    timed = time_interleaved(harness, commands, harness.commands(), 400)
    yield "Bash call in that project, median", *comparison_row(timed["ours"][0], timed["cat"][0], "`cat`", 2)

    for file in rng.sample(files, DIRTY_FILES):
        with file.open("a") as stream:
            stream.write("# not committed\n")
    yield from turn_starts(harness, store)


def turn_starts(harness, store):
    """Each round is a new session. The saver finishes between the events, as it does while the user types."""
    relay = shlex.join([*hook_program(), *HOOK])
    events = {"SessionStart": {"source": "startup"}, "UserPromptSubmit": {"prompt": "Fix the failing test."}}
    times = {name: [] for name in ("status", *events)}
    for number in range(ROUNDS):
        for event, fields in events.items():
            common = {"hook_event_name": event, "session_id": f"dirty-{number}", "cwd": str(harness.project)}
            payload = harness.saved(json.dumps(common | fields).encode())
            save_if_due(store, "bench")  # Waits for the saver.
            times["status"].append(
                time_call(f"git -C {shlex.quote(str(harness.project))} status", payload, harness.env)
            )
            times[event].append(time_call(relay, payload, harness.env))
    status, start, prompt = map(statistics.median, times.values())
    yield f"session start there, with {DIRTY_FILES:,} dirty files", *comparison_row(start, status, "`git status`", 1.5)
    yield "a prompt there", *comparison_row(prompt, status, "`git status`", 1.5)


def make_project(harness, count, text, rng):
    """Commit and push pieces of real source, as in a fresh clone."""
    folders = [harness.project / f"p{number // 50}/m{number}" for number in range(count // FILES_PER_FOLDER)]
    files = [folder / f"f{number}.py" for folder in folders for number in range(FILES_PER_FOLDER)]
    for folder in folders:
        folder.mkdir(parents=True)
    for file in files:
        start = rng.randrange(len(text) - FILE_CHARACTERS)
        file.write_text(text[start : start + FILE_CHARACTERS])
    time.sleep(1)  # Git reads a file again for as long as it is no older than the index.
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for words in ("init -q", "add -A", "commit -qm Start", "update-ref refs/remotes/origin/main HEAD"):
        harness.run("git", *settings, *words.split(), check=True)
    return files


def time_save(store):
    store.request_save()
    elapsed = milliseconds(lambda: save_and_tidy(store, "bench"))
    assert not store.is_paused, "the save failed"
    return elapsed


def milliseconds(work):
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def disk_usage(harness, store):
    return int(harness.run("du", "-sk", store.folder, check=True).stdout.split()[0])
