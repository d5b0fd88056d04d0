"""`server status` and `server stop`."""

from __future__ import annotations

from cyclopts import App

from hookwright.cli.invocation import Here
from hookwright.cli.output import say
from hookwright.resident.launcher import compiled_relay
from hookwright.resident.relay import socket_path

app = App(
    "server", help="See or stop the process that keeps the engine warm. It starts by itself and leaves when idle."
)


@app.command
def status(*, here: Here) -> int:
    """Say whether the server runs. Exits 1 if not; the guard works all the same, only slower."""
    path = socket_path()
    pid = None
    if path:
        from hookwright.resident.control import server_pid

        pid = server_pid(path)
    if pid:
        say(f"The server is running: pid {pid}, socket {path}")
    elif path and here.settings.config.server.enabled:
        say("The server is not running. The next hook call starts it.")
    else:
        say("The server is switched off. Calls are answered in-process.")
    say(f"Relay: {compiled_relay() or 'Python (there was no C compiler when Hookwright was installed)'}")
    return 0 if pid else 1


@app.command
def stop() -> None:
    """Stop the server, after the calls that are under way."""
    stopped = False
    if path := socket_path():
        from hookwright.resident import control

        stopped = control.stop(path)
    say("The server has stopped." if stopped else "The server was not running.")
