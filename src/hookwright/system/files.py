"""File reads that cannot block, and atomic writes."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from hookwright.model.finding import UninspectableError
from hookwright.model.limits import MAX_FILE_BYTES, MEGABYTE
from hookwright.system.paths import exists, real
from hookwright.system.posix import BINARY, NO_FOLLOW, NONBLOCKING
from hookwright.system.text import decode, is_binary

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
_UNSIZED_BYTES = 64 * 1024
_PAUSES_FOR_READERS = (0.005, 0.02, 0.1, 0.4)


def read_regular(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a regular file. Raises `OSError`, or `UninspectableError` for a FIFO, a device or a file past the limit."""
    # Checked before opening as well, because opening some devices has effects.
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise UninspectableError("it is not a regular file")
    with open(os.open(path, os.O_RDONLY | NONBLOCKING | BINARY), "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        if size > limit:
            raise UninspectableError(f"the file is larger than {limit / MEGABYTE:g} MB")
        # A file under /proc claims to be empty, and may have no end.
        return (file.readall() if size else file.read(min(limit, _UNSIZED_BYTES))) or b""


def read_bytes(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """Return a file's content, or None if it is missing or unreadable."""
    try:
        return read_regular(path, limit) if exists(path) else None
    except (OSError, UninspectableError):
        return None


def read_text(path: str | Path, limit: int = MAX_FILE_BYTES) -> str | None:
    """Return a file's text, or None if it is missing, unreadable or binary."""
    return text_of(read_bytes(path, limit))


def text_of(content: bytes | None) -> str | None:
    """Return the content of a text file as text, and None for any other."""
    try:
        return None if content is None or is_binary(text := decode(content)) else text
    except UnicodeDecodeError:
        return None


def read_part(path: Path, start: int, size: int) -> str:
    """Return part of a text file of any size, or an empty string. A negative `start` counts from the end."""
    if not os.path.isfile(path):
        return ""
    with suppress(OSError), open(os.open(path, os.O_RDONLY | NONBLOCKING | BINARY), "rb") as file:
        file.seek(start, os.SEEK_END if start < 0 else os.SEEK_SET)
        return text_of(file.read(size)) or ""
    return ""


def path_digest(path: str | Path, length: int = 32) -> str:
    """Return the name of our state file for a path. Stored files are found by it, so it must not change."""
    return sha256(os.fsencode(path)).hexdigest()[:length]


def make_private_folder(folder: Path) -> None:
    """Like `mkdir -p`, but the parents that it makes are private too."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(PRIVATE_FOLDER, exist_ok=True)


@contextmanager
def _staged(path: Path, data: bytes, mode: int) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, mode), "wb") as file:
            file.write(data)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while a reader, such as another hook or a virus scanner, has the file open."""
    for pause in _PAUSES_FOR_READERS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def write_private(path: Path, data: bytes) -> None:
    """Replace one of our own files atomically."""
    make_private_folder(path.parent)
    with _staged(path, data, PRIVATE_FILE) as draft:
        _replace(draft, path)


def create_private(path: Path, data: bytes) -> bool:
    """Create one of our own files whole, unless it exists. Of several processes, exactly one gets True."""
    make_private_folder(path.parent)
    with _staged(path, data, PRIVATE_FILE) as draft:
        try:
            os.link(draft, path)
        except FileExistsError:
            return False
    return True


def write_user_file(path: Path, data: bytes) -> None:
    """Replace a user's file atomically, through a symbolic link and with its permissions kept."""
    target = real(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    with _staged(target, data, 0o666 if mode is None else PRIVATE_FILE) as draft:
        if mode is not None:
            draft.chmod(mode)
        _replace(draft, target)


def replace_entry(path: Path, data: bytes, mode: int) -> None:
    """Put a file in place atomically, together with its permissions. A symbolic link is replaced, not followed."""
    with _staged(path, data, PRIVATE_FILE) as draft:
        draft.chmod(mode)
        _replace(draft, path)


def append_private(path: str | Path, data: bytes) -> int:
    """Append in one write, so that concurrent writers do not interleave. Return the file's new size."""
    try:
        descriptor = _open_for_appending(path)
    except FileNotFoundError:
        make_private_folder(Path(path).parent)
        descriptor = _open_for_appending(path)
    try:
        os.write(descriptor, data)
        return os.lseek(descriptor, 0, os.SEEK_CUR)
    finally:
        os.close(descriptor)


def _open_for_appending(path: str | Path) -> int:
    if sys.platform == "win32":
        from hookwright.system.win32 import open_for_appending

        return open_for_appending(str(path))
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | NONBLOCKING | NO_FOLLOW, PRIVATE_FILE)


def append_capped(path: Path, data: bytes, cap: int) -> None:
    """Append to a log. A full one becomes `<name>.1`, in place of the one before."""
    if append_private(path, data) <= cap:
        return
    from filelock import FileLock

    with suppress(OSError), FileLock(f"{path}.lock", timeout=0, mode=PRIVATE_FILE):
        if path.stat().st_size > cap:
            path.replace(f"{path}.1")


def prune(folder: Path, max_age_seconds: float) -> None:
    """Remove the entries of one of our folders that have not changed for a time."""
    oldest = time.time() - max_age_seconds
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            with suppress(OSError):
                if entry.stat(follow_symlinks=False).st_mtime < oldest:
                    _remove_if_older(Path(entry), oldest)


def _remove_if_older(entry: Path, oldest: float) -> None:
    is_folder = entry.is_dir() and not entry.is_symlink()
    files = list(entry.iterdir()) if is_folder else [entry]
    if all(file.lstat().st_mtime < oldest for file in files):
        for file in files:
            file.unlink()
        if is_folder:
            entry.rmdir()
