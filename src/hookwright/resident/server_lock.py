"""The lock file beside the socket. Whoever takes it starts the server, which holds it for as long as it lives.

It tells the relays whether waiting is worth it. If it is not empty, the last to try could start no server. Its time of
modification lies ahead for as long as its holder shows signs of life. relay.c uses it in the same way.
"""

import fcntl
import os
import stat
import time


def acquire(path: str) -> int:
    """Raises `BlockingIOError` if the lock is held, and another `OSError` if the folder is unusable or unsafe."""
    folder = os.path.dirname(path)
    try:  # noqa: SIM105 - each waiting relay would import contextlib
        os.mkdir(folder, 0o700)
    except FileExistsError:
        pass
    status = os.lstat(folder)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private to this user")
    lock = os.open(f"{path}.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(lock)
        raise
    return lock


def is_lock_of(path: str, descriptor: int) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(f"{path}.lock"))
    except OSError:
        return False


def announce(lock: int, *, starting: bool) -> None:
    os.ftruncate(lock, 0 if starting else 1)


def is_server_expected(path: str) -> bool:
    return os.stat(f"{path}.lock").st_size == 0


def show_life(lock: int, seconds: float) -> None:
    until = time.time() + seconds
    os.utime(lock, (until, until))


def shows_life(path: str) -> bool:
    return os.stat(f"{path}.lock").st_mtime >= time.time()
