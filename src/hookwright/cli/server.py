"""`server status` and `server stop`."""

from __future__ import annotations

from cyclopts import App

from hookwright.cli.invocation import InjectedInvocation
from hookwright.cli.output import say
from hookwright.resident.launcher import compiled_relay
from hookwright.resident.relay import socket_path

app = App("server", help="Show or stop the background server.")


@app.command
def status(*, invocation: InjectedInvocation) -> int:
    """Show the server's status.

    It starts on demand and exits when idle. Exits 1 if it is not running: hooks still work, only slower.
    """
    path = socket_path()
    pid = None
    if path:
        from hookwright.resident.control import server_pid, wait_until_warm

        if pid := server_pid(path):
            wait_until_warm(path)
    if pid:
        say(f"The server is running: pid {pid}, socket {path}")
    elif path and invocation.settings.config.server.enabled:
        say("The server is not running. The next hook call starts it.")
    else:
        say("The server is disabled. Calls are answered in-process.")
    say(f"Relay: {compiled_relay() or 'Python (there was no C compiler when Hookwright was installed)'}")
    return 0 if pid else 1


@app.command
def stop() -> None:
    """Stop the server once its current calls finish."""
    stopped = False
    if path := socket_path():
        from hookwright.resident import control

        stopped = control.stop(path)
    say("The server has stopped." if stopped else "The server was not running.")
