"""Takes a checkpoint.

Nothing that exists is ever rewritten: git adds a pack and then a reference, and only then is the index replaced. So a
kill or a full disk at any point costs at most the checkpoint that was being taken.
"""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from operator import attrgetter

from msgspec.structs import replace

from hookwright.checkpoints import reports
from hookwright.checkpoints.attribution import Timeline, attribute
from hookwright.checkpoints.commits import bundle_versions, save_commits
from hookwright.checkpoints.contents import KeepsChangingError, blob_id, read_entry
from hookwright.checkpoints.index import UNSURE, Entry, Head, Index, load_index, write_index
from hookwright.checkpoints.objects import BATCH_BYTES, Objects, tree_path
from hookwright.checkpoints.records import Change, Checkpoint, Commits, Version
from hookwright.checkpoints.scan import MAX_FILES, Scan, TooManyFilesError, is_below
from hookwright.checkpoints.store import Store
from hookwright.config.schema import bytes_in
from hookwright.system.posix import file_clock
from hookwright.workspace.git import GitError, Repository

_BATCH_FILES = 5_000
_SIZE = attrgetter("version.size")
_FOLLOW_OUTSIDE_NS = 3600 * 10**9


class SaveError(Exception):
    """The message says why no checkpoint could be taken."""


def save(store: Store, outside: Collection[str] = ()) -> Index:
    """Bring the store up to date, with some paths outside the project too. The caller holds the lock.

    Raises `SaveError`, or at the deadline `TimeoutError`, after which the next save goes on from there.
    """
    try:
        store.begin_save()
        index = _Save(store).run(outside)
    except (OSError, GitError, TooManyFilesError) as error:
        if time.monotonic() > store.workspace.deadline:
            raise TimeoutError from None
        store.end_save()  # Or every call would try again.
        raise SaveError(_cause(error)) from None
    store.end_save()
    return index


def _cause(error: Exception) -> str:
    if isinstance(error, TooManyFilesError):
        return f"the project has more than {MAX_FILES:,} files"
    return (error.strerror or "the store cannot be written") if isinstance(error, OSError) else str(error)


class _Save:
    def __init__(self, store: Store) -> None:
        self._store, self._objects, self._old = store, Objects(store), load_index(store)
        if self._old.head.checkpoint >= self._objects.next_id():  # Somebody has removed the objects.
            self._old = Index()
        self._last_scan, self._started = store.last_scan[0], file_clock()[1]
        self._scan = Scan(store, self._old.files)
        self._fresh: dict[str, Entry] = {}
        """The files that had to be read."""
        self._gone: list[str] = []
        """Those of the last checkpoint that this one lacks."""
        self._contents: list[bytes] = []
        self._batch_bytes, self._max_file_bytes = 0, bytes_in(store.config.max_file_size)

    def run(self, wanted_outside: Collection[str]) -> Index:
        old, scan = self._old, self._scan
        outside = {name: at for name, at in old.head.outside.items() if self._started - at < _FOLLOW_OUTSIDE_NS}
        outside |= dict.fromkeys(wanted_outside, self._started)
        if self._store.is_project:
            scan.add_project()
        for name in outside:
            scan.add_outside(name)
        self._objects.prepare()
        files = self._read_changed_files()
        commits = self._save_commits()
        head = replace(
            old.head, unsaved=scan.unsaved, skipped=tuple(sorted(scan.skipped)), outside=outside, commits=commits
        )
        index = self._commit(Index(head, files))
        if index.head != old.head or old.staged or any(files[name] != old.files.get(name) for name in self._fresh):
            write_index(self._store, index)
        self._store.note_scan(self._started, len(scan.stamps))
        return index

    def _read_changed_files(self) -> dict[str, Entry]:
        old, stamps = self._old.files, self._scan.stamps
        stale = [name for name, entry in old.items() if stamps.get(name) != entry.stamp]
        files = old.copy()
        for name in stale:
            del files[name]
        changed = sorted((self._size_of(name), name) for name in stamps if name not in files)
        room = bytes_in(self._store.config.max_size) - sum(map(_SIZE, files.values())) if changed else 0
        for size, name in changed:  # The smallest first, so that the limit costs the fewest files.
            if size > self._max_file_bytes:
                self._scan.unsaved[name] = "it is larger than checkpoints.max_file_size"
            elif size > room:
                self._scan.unsaved[name] = "the project is larger than checkpoints.max_size"
            elif entry := self._read(name):
                self._fresh[name] = entry
                room -= size
                self._store_full_batch()
        files |= self._fresh
        self._gone = [name for name in stale if name not in files]
        return files

    def _size_of(self, name: str) -> int:
        with suppress(OSError):
            return os.lstat(os.path.join(self._store.root, name)).st_size
        return 0

    def _read(self, name: str) -> Entry | None:
        if (staged := self._old.staged.get(name)) and staged.stamp == self._scan.stamps[name]:
            return staged
        old = self._old.files.get(name)
        try:
            entry, content = read_entry(os.path.join(self._store.root, name), self._started)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            is_busy = isinstance(error, KeepsChangingError)
            self._scan.unsaved[name] = "it keeps changing" if is_busy else "it cannot be read"
            return replace(old, stamp=UNSURE) if old and is_busy else None  # An older version is better than none.
        if old and old.version == entry.version:
            return replace(entry, creator=old.creator)
        self._keep(content)
        return entry

    def _keep(self, content: bytes) -> None:
        self._contents.append(content)
        self._batch_bytes += len(content)

    def _store_full_batch(self) -> None:
        if self._batch_bytes > BATCH_BYTES or len(self._contents) >= _BATCH_FILES:
            self._objects.add_blobs(self._contents)
            self._contents, self._batch_bytes = [], 0
            write_index(self._store, replace(self._old, staged=self._old.staged | self._fresh))
        if time.monotonic() > self._store.workspace.deadline:
            raise TimeoutError

    def _save_commits(self) -> dict[str, Commits]:
        def keep(bundle: bytes) -> str:
            self._keep(bundle)
            return blob_id(bundle)

        store, saved, seen = self._store, {}, set()
        # Half of the time that is left, so that a long history cannot keep the files from being saved.
        deadline = (time.monotonic() + store.workspace.deadline) / 2
        for name in self._scan.repositories:
            repository = Repository(store.root / name, store.workspace.env, deadline)
            if repository.common_dir not in seen:
                seen.add(repository.common_dir)
                old = self._old.head.commits.get(name)
                saved[name] = save_commits(repository, old, self._max_file_bytes, keep)
                if not saved[name].complete:
                    self._scan.unsaved[f"{name}.git"] = "its unpushed commits are too large, or cannot be read"
        return saved

    def _commit(self, new: Index) -> Index:
        """Write a checkpoint if anything differs from the last."""
        old, store = self._old, self._store
        edits = dict.fromkeys(self._gone) | {
            name: entry.version for name, entry in self._fresh.items() if entry.version != _version(old, name)
        }
        bundles = _bundle_edits(old.head, new.head)
        is_same = not edits and _references(old.head) == _references(new.head) and not bundles
        is_same = is_same and new.head.unsaved == old.head.unsaved and old.head.checkpoint > 0
        if is_same and not old.head.unfinished_calls:
            return new
        timeline = Timeline(store.journal(), old.head.turns)
        awaited = [call for call in timeline.calls if call.key in old.head.unfinished_calls]
        finished = tuple(call.key for call in awaited if call.finished)
        unfinished = [call.key for call in awaited if not call.finished and call.until >= self._started]
        if is_same and not finished:
            return replace(new, head=replace(new.head, unfinished_calls=tuple(unfinished)))
        steps, others = attribute(self._changes(edits, new.head), timeline.calls, self._last_scan, store)
        for _, step in steps:
            for change in step.changes:
                if change.after and (not change.before or old.files[change.name].creator == step.turn.session):
                    new.files[change.name] = replace(new.files[change.name], creator=step.turn.session)
        checkpoint = Checkpoint(
            id=self._objects.next_id(),
            previous=old.head.checkpoint,
            time=time.time(),
            turn=steps[-1][1].turn if steps else timeline.latest_turn,
            files=len(new.files),
            steps=tuple(step for _, step in steps),
            other_changes=tuple(others),
            finished_calls=finished,
            commits=new.head.commits,
            unsaved=new.head.unsaved,
        )
        in_tree = {tree_path(name): version for name, version in edits.items()} | bundles
        tree = self._objects.add_checkpoint(checkpoint, old.head.tree, in_tree, self._contents)
        reports.report_unsaved(store, checkpoint, old.head)
        reports.report_losses(store, steps, old, new)
        unfinished += [step.call for _, step in steps if not step.finished]
        head = replace(
            new.head, checkpoint=checkpoint.id, tree=tree, turns=timeline.turns, unfinished_calls=tuple(unfinished)
        )
        return replace(new, head=head)

    def _changes(self, edits: dict[str, Version | None], head: Head) -> Iterator[Change]:
        """A file that only enters or leaves what is saved has not been created or deleted."""
        old = self._old
        skipped, were_skipped = set(head.skipped), set(old.head.skipped)
        for name in sorted(edits) if old.head.checkpoint else ():
            before, after, path = _version(old, name), edits[name], os.path.join(self._store.root, name)
            if after is None and (_is_unseen(name, head) or (is_below(name, skipped) and os.path.isfile(path))):
                continue
            if before is None and (_is_unseen(name, old.head) or (is_below(name, were_skipped) and self._is_old(path))):
                continue
            yield Change(name, before, after)

    def _is_old(self, path: str) -> bool:
        with suppress(OSError):
            return os.lstat(path).st_mtime_ns < self._last_scan
        return False


def _is_unseen(name: str, head: Head) -> bool:
    return is_below(name, head.unsaved) or (os.path.isabs(name) and not is_below(name, head.outside))


def _version(index: Index, name: str) -> Version | None:
    return entry.version if (entry := index.files.get(name)) else None


def _references(head: Head) -> dict[str, dict[str, str]]:
    return {name: commits.references for name, commits in head.commits.items()}


def _bundle_edits(old: Head, new: Head) -> dict[str, Version | None]:
    before, after = (
        {f"bundles/{version.blob}": version for c in head.commits.values() for version in bundle_versions(c)}
        for head in (old, new)
    )
    return {path: after.get(path) for path in before.keys() ^ after.keys()}
