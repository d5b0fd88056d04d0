"""Carries one hook call to the resident server. It imports next to nothing, because that is most of its cost.

A frame starts with four native 32-bit numbers:

    client   CALL or LOST, number of arguments, size of the words, size of the payload;
             then NUL-terminated words (directory, arguments, environment) and the payload
    server   WAIT, milliseconds within which it will answer, 0, 0
             REPLY, exit code, size of stdout, size of stderr; then those two

The server changes nothing before its WAIT, so a call that it drops until then is sent again. If a worker dies after its
WAIT, the client sends the call again as LOST and gets the failure table's answer. While a server is starting or busy,
the client waits, as server_lock.py tells it. In every other case without a REPLY, the client answers in-process.
"""

import _socket
import os
import sys
import time

CALL, LOST = 0x48570101, 0x48570102
WAIT, REPLY = 1, 2
HEADER_BYTES = 16
MAX_PAYLOAD_BYTES = 64 * 1024 * 1024 + 1  # One past the engine's limit, so that it sees the excess.
CALLED_AT = "HOOKWRIGHT_CALLED_AT"
"""The variable in which a relay passes on when the call began, in milliseconds since 1970."""
MAX_WAIT_SECONDS = 8.0
"""For a worker to take the call. The shortest timeout of a host is 10 s."""

_FIRST_WAIT_SECONDS = 1.0
_PAUSE_SECONDS = 0.02
_ATTEMPTS = 3
_MAX_SOCKET_PATH = 100
_DARWIN_LOCAL_PEERCRED, _DARWIN_LOCAL_PEERPID = 1, 2

Answer = tuple[int, bytes, bytes]


def header(*numbers: int) -> bytes:
    return b"".join([number.to_bytes(4, sys.byteorder) for number in numbers])


def numbers_in(data: bytes) -> list[int]:
    return list(memoryview(data).cast("I"))


def receive(connection: _socket.socket, size: int) -> bytes:
    pieces = []
    while size:
        pieces.append(connection.recv(min(size, 1 << 20)))
        if not pieces[-1]:
            raise ConnectionResetError
        size -= len(pieces[-1])
    return b"".join(pieces)


def scripts_folder() -> str:
    """Return the folder of this installation's commands. Its inode names the installation."""
    prefix, found, _ = __file__.replace("/lib64/", "/lib/").rpartition("/lib/python")
    return f"{prefix}/bin" if found and "-packages/" in __file__ else os.path.dirname(sys.executable)


def socket_path() -> str | None:
    """Return where this user's server for this installation listens, or None if there is to be none."""
    if os.name != "posix" or os.environ.get("HOOKWRIGHT_SERVER") == "off":
        return None
    try:
        installation = os.stat(scripts_folder())
    except OSError:
        return None
    name = f"hookwright-{os.geteuid()}/{installation.st_dev:x}-{installation.st_ino:x}"
    paths = [f"{base}/{name}" for base in (os.environ.get("XDG_RUNTIME_DIR"), os.environ.get("TMPDIR"), "/tmp") if base]
    return next(path for path in paths if path.startswith("/") and len(os.fsencode(path)) <= _MAX_SOCKET_PATH)


def peer_of(connection: _socket.socket) -> tuple[int, int]:
    """Return the process id and the user id at the other end."""
    if sys.platform == "linux":
        pid, uid, _ = numbers_in(connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12))
        return pid, uid
    uid = numbers_in(connection.getsockopt(0, _DARWIN_LOCAL_PEERCRED, 76)[:8])[1]
    return connection.getsockopt(0, _DARWIN_LOCAL_PEERPID), uid


def connect(path: str) -> _socket.socket:
    """Raises `OSError` unless a process of this user listens there."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(_FIRST_WAIT_SECONDS)
        connection.connect(path)
        if peer_of(connection)[1] != os.geteuid():
            raise PermissionError
    except OSError:
        connection.close()
        raise
    return connection


def seconds_since(called_at: str) -> float:
    """A clock that was set back counts as time that has passed."""
    return abs(time.time() - int(called_at) / 1000) if called_at.isdecimal() else 0


class Client:
    def __init__(self, path: str) -> None:
        self._path = path
        self._taken = False
        self.called_at = str(time.time_ns() // 1_000_000)
        self.lock: int | None = None
        """The server's lock, if it has fallen to this call to start the server."""

    def ask(self, arguments: list[str], payload: bytes) -> Answer | None:
        try:
            cwd = os.getcwdb()
        except OSError:
            cwd = b"/"
        variables = [name + b"=" + value for name, value in os.environb.items()]
        words = b"\0".join([cwd, *map(os.fsencode, [*arguments, f"{CALLED_AT}={self.called_at}"]), *variables, b""])
        kind = CALL
        for _ in range(_ATTEMPTS):
            try:
                return self._exchange(header(kind, len(arguments), len(words), len(payload)) + words + payload)
            except ConnectionError:
                if self._taken and kind == LOST:
                    break
                kind = LOST if self._taken else kind
            except OSError:
                break
        return None

    def _exchange(self, request: bytes) -> Answer | None:
        self._taken = False
        if not (connection := self._connect()):
            return None
        try:
            unsent = memoryview(request)
            while not self._taken:
                try:
                    if unsent:
                        unsent = unsent[connection.send(unsent) :]
                    else:
                        frame = numbers_in(receive(connection, HEADER_BYTES))
                        self._taken = True
                except TimeoutError:
                    if not self._is_worth_waiting():
                        raise
            while frame[0] == WAIT:
                connection.settimeout(frame[1] / 1000)
                frame = numbers_in(receive(connection, HEADER_BYTES))
            return frame[1], receive(connection, frame[2]), receive(connection, frame[3])
        finally:
            connection.close()

    def _connect(self) -> _socket.socket | None:
        """If nothing listens, take the lock, or wait for the call that has taken it to open the socket."""
        while True:
            try:
                return connect(self._path)
            except (FileNotFoundError, ConnectionRefusedError):
                from hookwright.resident import server_lock
            try:
                self.lock = server_lock.acquire(self._path)
                server_lock.show_life(self.lock, MAX_WAIT_SECONDS)
            except BlockingIOError:
                if server_lock.is_server_expected(self._path) and self._is_worth_waiting():
                    # Many that poll quickly would starve the one that they wait for.
                    time.sleep(_PAUSE_SECONDS + seconds_since(self.called_at) / 8)
                    continue
            return None

    def _is_worth_waiting(self) -> bool:
        from hookwright.resident import server_lock

        waited = seconds_since(self.called_at)
        if waited + _FIRST_WAIT_SECONDS >= MAX_WAIT_SECONDS:  # No time for another round.
            return False
        return waited < _FIRST_WAIT_SECONDS or server_lock.shows_life(self._path)
