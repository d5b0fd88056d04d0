"""Caches the inspection of documents, by a keyed digest of their content.

The disk holds only that a document hides nothing, or the cause for which it cannot be inspected. Text stays in memory,
which the server's workers share.
"""

from __future__ import annotations

import json
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from hookwright.detect.hidden import PAGE_SUFFIXES, Document
from hookwright.model.limits import MEGABYTE
from hookwright.system.faults import TIMED_OUT, Fault
from hookwright.system.files import prune, read_bytes, write_private
from hookwright.system.shared_cache import SharedCache
from hookwright.workspace.project import Workspace

FOLDER = "documents-v1"
"""Raise the number when the readers learn a new technique, so that old entries are not trusted."""
MAX_AGE_SECONDS = 14 * 24 * 3600
SECONDS_BEFORE_RETRY = 600
"""A failure may be due to load, but a slow document must not hold up every call that names it."""
MAX_SECONDS = 20
SECONDS_FOR_LATER_STAGES = 5

_CLEAN = b"clean"
_NOTHING_HIDDEN = Document("")
_in_memory = SharedCache(entries=256, size=16 * MEGABYTE)


def inspect_cached(files: Sequence[tuple[bytes, str]], workspace: Workspace) -> list[Document | Fault]:
    """Inspect each file, given by content and name, unless it is cached. A cached clean one has no text."""
    folder = workspace.folders.state / FOLDER
    # Only its name makes a file a page, and the same bytes under another name go to another parser.
    digests = [workspace.fingerprint(data, 40) + "-page" * name.endswith(PAGE_SUFFIXES) for data, name in files]
    cached = {digest: inspection for digest in digests if (inspection := _load(folder / digest))}
    new = {digest: file for digest, file in zip(digests, files, strict=True) if digest not in cached}
    if new:
        prune(folder, MAX_AGE_SECONDS)
        fresh = inspect_uncached(list(new.values()), workspace)
        for position, (digest, inspection) in enumerate(zip(new, fresh, strict=True)):
            cached[digest] = inspection
            if position == 0 or inspection != TIMED_OUT:  # Only the first had all the time to itself.
                _store(inspection, folder / digest)
    return [cached[digest] for digest in digests]


def inspect_uncached(files: list[tuple[bytes, str]], workspace: Workspace) -> list[Document | Fault]:
    from hookwright.results.documents.worker import Worker

    deadline = min(workspace.deadline - SECONDS_FOR_LATER_STAGES, time.monotonic() + MAX_SECONDS)
    with Worker() as worker:
        return [worker.try_inspect(data, name, deadline) for data, name in files]


def _load(file: Path) -> Document | Fault | None:
    if packed := _in_memory.get(file.name.encode()):
        return msgspec.convert(json.loads(zlib.decompress(packed)), Document)
    content = read_bytes(file, 200)
    if not content:
        return None
    if content == _CLEAN:
        return _NOTHING_HIDDEN
    with suppress(OSError):
        if time.time() - file.stat().st_mtime < SECONDS_BEFORE_RETRY:
            return Fault(content.decode(errors="replace"))
    return None


def _store(inspection: Document | Fault, file: Path) -> None:
    if isinstance(inspection, Document) and inspection.findings:
        _in_memory.put(file.name.encode(), zlib.compress(json.dumps(msgspec.to_builtins(inspection)).encode(), 1))
    else:
        with suppress(OSError):
            write_private(file, _CLEAN if isinstance(inspection, Document) else inspection.cause.encode())
