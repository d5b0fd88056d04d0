"""Inspects documents in a process of its own: a native parser can crash, hang or swell, and only this is lost.

The documents come on stdin as one MessagePack list. Each answer goes out as a line of JSON as soon as it is known.
"""

from __future__ import annotations

import json
import sys
import time
from functools import partial
from pathlib import Path

import msgspec

from hookwright.detect.hidden import Document, inspect
from hookwright.system.faults import CRASHED, OUT_OF_TIME, Fault, attempt

MAX_MEMORY_BYTES = 2 << 30
MAX_ANSWER_BYTES = 256 << 20

_START = "import sys; sys.path[:0] = sys.argv[1:]; from hookwright.results.documents.worker import serve; serve()"


class _Answer(msgspec.Struct, frozen=True):
    document: Document | None = None
    fault: Fault | None = None


def inspect_apart(files: list[tuple[bytes, str]], seconds: float) -> list[Document | Fault]:
    """Return an answer for each file's content and name. One that brings the worker down costs the rest nothing."""
    answers: list[Document | Fault] = []
    deadline = time.monotonic() + seconds
    while len(answers) < len(files):
        left = deadline - time.monotonic()
        answers += _run(files[len(answers) :], left) if left > 0 else [OUT_OF_TIME]
    return answers


def _run(files: list[tuple[bytes, str]], seconds: float) -> list[Document | Fault]:
    from hookwright.system import process

    # Isolated, so that no file of the user's project can be imported in place of a library.
    places = [str(Path(__file__).parents[3]), *(place for place in sys.path if place.endswith("-packages"))]
    done = process.run(
        [sys.executable, "-I", "-c", _START, *places],
        cwd=Path(__file__).parent,
        env={},
        timeout=seconds,
        stdin=msgspec.msgpack.encode(files),
        max_output=MAX_ANSWER_BYTES,
    )
    answers = [msgspec.convert(json.loads(line), _Answer) for line in done.stdout.split(b"\n")[:-1]]
    unanswered = [OUT_OF_TIME if done.timed_out else CRASHED] if len(answers) < len(files) else []
    return [*(answer.document or answer.fault or CRASHED for answer in answers), *unanswered]


def serve() -> None:
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_AS)[0]
        if not 0 <= ceiling < MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    for data, name in msgspec.msgpack.decode(sys.stdin.buffer.read()):
        found = attempt(partial(inspect, data, name))
        answer = _Answer(fault=found) if isinstance(found, Fault) else _Answer(found)
        print(json.dumps(msgspec.to_builtins(answer)), flush=True)
