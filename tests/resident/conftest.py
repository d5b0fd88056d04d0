import sys

import pytest

from hookwright.resident import relay
from tests.support.server import RELAYS, Server
from tests.support.tokens import token

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]  # They look at processes through /proc.


@pytest.fixture(params=RELAYS)
def server(request, sandbox):
    server = Server(sandbox, RELAYS[request.param])
    yield server
    server.close()


@pytest.fixture
def leak(sandbox):
    return sandbox.payload("PreToolUse", **sandbox.call("Write", file_path="a.txt", content=token("github-token")))


@pytest.fixture
def path(server, monkeypatch):
    """Where the socket will be."""
    with monkeypatch.context() as patch:
        patch.setenv("XDG_RUNTIME_DIR", str(server.runtime))
        patch.setenv("HOOKWRIGHT_SERVER", "")
        return relay.socket_path()
