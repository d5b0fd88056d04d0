"""Carries one hook call to the resident server. It imports next to nothing, because that is most of its cost.

A frame starts with four native 32-bit numbers:

    client   CALL or LOST, number of arguments, size of the words, size of the payload;
             then NUL-terminated words (directory, arguments, environment) and the payload
    server   WAIT, milliseconds within which it will answer, 0, 0
             REPLY, exit code, size of stdout, size of stderr; then those two

If a worker dies after its WAIT, the client sends the call again as LOST and gets the failure table's answer. In every
other case without a REPLY, the client answers in-process.
"""

import _socket
import os
import sys

CALL, LOST = 0x48570101, 0x48570102
WAIT, REPLY = 1, 2
HEADER_BYTES = 16
MAX_PAYLOAD_BYTES = 64 * 1024 * 1024 + 1  # One past the engine's limit, so that it sees the excess.

_FIRST_WAIT_SECONDS = 1.0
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


def ask_server(path: str, arguments: list[str], payload: bytes, kind: int = CALL) -> Answer | None:
    try:
        cwd = os.getcwdb()
    except OSError:
        cwd = b"/"
    variables = [name + b"=" + value for name, value in os.environb.items()]
    words = b"\0".join([cwd, *map(os.fsencode, arguments), *variables, b""])
    taken = False
    try:
        connection = connect(path)
        try:
            connection.sendall(header(kind, len(arguments), len(words), len(payload)) + words + payload)
            while (frame := numbers_in(receive(connection, HEADER_BYTES)))[0] == WAIT:
                taken = True
                connection.settimeout(frame[1] / 1000)
            return frame[1], receive(connection, frame[2]), receive(connection, frame[3])
        finally:
            connection.close()
    except OSError as error:
        died = taken and kind == CALL and not isinstance(error, TimeoutError)
        return ask_server(path, arguments, payload, LOST) if died else None
