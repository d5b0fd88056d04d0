"""`hook`, `hook-run` and `record`: the commands that an agent runs. This is the Python relay."""

import gc
import os
import sys

from hookwright.resident import relay
from hookwright.system.options import command_in


def run(arguments: list[str]) -> int:
    try:
        exit_code = _relay(arguments)
    except Exception as error:  # noqa: BLE001 - a broken installation must not exit 2, which hosts read as a refusal
        if command_in(arguments) == "record":
            return 0
        print(f"hookwright is broken ({type(error).__name__}) and checked nothing: reinstall it.", file=sys.stderr)
        return 1
    os._exit(exit_code)  # Tearing the interpreter down takes longer than most calls.


def _relay(arguments: list[str]) -> int:
    payload = sys.stdin.buffer.read(relay.MAX_PAYLOAD_BYTES)
    while len(payload) == relay.MAX_PAYLOAD_BYTES and sys.stdin.buffer.read(1 << 20):
        pass  # The host may fail if its write does.
    path = relay.socket_path()
    called_at, lock = os.environ.pop(relay.CALLED_AT, ""), None
    if (relayed := os.environ.pop("HOOKWRIGHT_RELAYED", None)) is not None:  # By relay.c, with the lock if it took it.
        lock = int(relayed) if relayed.isdecimal() else None
    elif path:
        client = relay.Client(path)
        if answer := client.ask(arguments, payload):
            return _print(answer)
        called_at, lock = client.called_at, client.lock
    gc.disable()  # This process ends with the call.
    from hookwright.resident.in_process import answer_in_process, start_server

    if path:
        start_server(path, lock)  # First, because other calls may be waiting for it.
    return _print(answer_in_process(arguments, payload, called_at))


def _print(answer: relay.Answer) -> int:
    exit_code, *outputs = answer
    for stream, data in zip((sys.stdout, sys.stderr), outputs, strict=True):
        if data:
            stream.buffer.write(data)
            stream.buffer.flush()
    return exit_code
