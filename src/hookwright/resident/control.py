"""Starts, finds and stops the server."""

from __future__ import annotations

import _socket
import fcntl
import os
import select
import signal
import sys
import time
from contextlib import suppress

from hookwright.resident import server_lock
from hookwright.resident.relay import MAX_WAIT_SECONDS, connect, peer_of
from hookwright.system.files import PRIVATE_FILE, PRIVATE_FOLDER

_INHERITED = ("HOME", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "PYTHONUSERBASE")
_SECONDS_TO_STOP = 3
_SECONDS_TO_START = 30
_HEAD_START_SECONDS = 1
_BACKLOG = 1024


def warm_up_folder(path: str) -> str:
    """Return the server's scratch folder, which is there from before it listens until it is warm."""
    return f"{path}.warm-up"


def start(path: str, lock: int, idle_seconds: float) -> None:
    """Start the server. It inherits the lock, and nothing of the caller's."""
    server_lock.show_life(lock, _HEAD_START_SECONDS + MAX_WAIT_SECONDS)
    caller_ended, _held_until_exit = os.pipe()
    if os.fork() == 0:
        try:
            _become_server(path, lock, idle_seconds, caller_ended)
        finally:
            os._exit(1)


def _become_server(path: str, lock: int, idle_seconds: float, caller_ended: int) -> None:
    os.setsid()
    os.chdir("/")
    lock, caller_ended = _keep_only(lock, caller_ended)
    try:
        listener = _listen(path)
        # Loading would slow the caller's own answer, so it waits for that unless another call needs the server.
        select.select([listener, caller_ended], [], [], _HEAD_START_SECONDS)
        os.close(caller_ended)
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        arguments = [path, str(lock), str(listener), str(idle_seconds)]
        os.execve(sys.executable, [sys.executable, "-P", "-m", "hookwright.resident.supervisor", *arguments], env)
    except OSError:
        server_lock.announce(lock, starting=False)


def _keep_only(*descriptors: int) -> list[int]:
    """Close every other file, and return copies that survive exec."""
    copies = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, 3) for descriptor in descriptors]
    null = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(null, standard)
    for kept, following in zip([2, *copies], [*copies, os.sysconf("SC_OPEN_MAX")], strict=True):
        os.closerange(kept + 1, following)
    return copies


def _listen(path: str) -> int:
    """Calls queue here while the server loads."""
    listener = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    with suppress(FileNotFoundError):
        os.unlink(path)  # Left by a server that was killed: we hold the lock.
    listener.bind(path)
    os.chmod(path, PRIVATE_FILE)
    os.makedirs(warm_up_folder(path), PRIVATE_FOLDER, exist_ok=True)
    listener.listen(_BACKLOG)
    os.set_inheritable(listener.fileno(), True)
    return listener.detach()


def is_alive(path: str) -> bool:
    """Also true of a server that is still starting, or is stuck."""
    try:
        os.close(server_lock.acquire(path))
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def wait_until_warm(path: str) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while os.path.exists(warm_up_folder(path)) and is_alive(path) and time.monotonic() < deadline:
        time.sleep(0.02)


def server_pid(path: str) -> int | None:
    """Wait for a server that is starting. The kernel names the process, so an old id is never taken for it."""
    deadline = time.monotonic() + _SECONDS_TO_START
    while is_alive(path) and time.monotonic() < deadline:
        with suppress(OSError):
            connection = connect(path)
            pid = peer_of(connection)[0]
            connection.close()
            with suppress(ProcessLookupError):  # Workers of a killed server hold its socket for a moment.
                if sys.platform != "linux":  # macOS names the last to use the socket, which may be a worker.
                    pid = pid and os.getsid(pid)
                os.kill(pid, 0)
                return pid or None
        time.sleep(0.02)
    return None


def stop(path: str) -> bool:
    """Return whether there was a server. Calls in progress finish first."""
    pid = server_pid(path)
    if pid is None:
        return False
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
        os.killpg(pid, signal.SIGCONT)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while is_alive(path):
            if time.monotonic() > deadline:
                os.killpg(pid, signal.SIGKILL)
                break
            time.sleep(0.01)
    return True
