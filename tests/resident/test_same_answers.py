"""The server must be impossible to tell from the in-process path."""

import shutil

import pytest

from tests.support.cases import CASES, load, play
from tests.support.sandbox import PAYLOADS, Sandbox
from tests.support.server import RELAYS, Server

FASTEST = list(RELAYS.values())[-1]


class Twins(Sandbox):
    """Sends each payload both ways. Each way has a state folder of its own, and both have the same key."""

    def __init__(self, root, server):
        super().__init__(root)
        self.server = Server(self, FASTEST)
        shutil.rmtree(self.server.runtime)
        self.server.env["XDG_RUNTIME_DIR"] = server.env["XDG_RUNTIME_DIR"]
        self.server.env["XDG_STATE_HOME"] = str(self.home / ".local/twin")
        for state in (self.state, self.home / ".local/twin/hookwright"):
            state.mkdir(parents=True)
            (state / "key-v1").write_bytes(bytes(32))

    def respond(self, payload, host="claude"):
        reply = super().respond(payload, host)
        assert self.server.call(payload, "hook", "--host", host) == reply
        return reply


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    server = Server(Sandbox(tmp_path_factory.mktemp("server")), FASTEST).start()
    pid = server.pid
    yield server
    assert server.pid == pid
    server.close()


@pytest.mark.parametrize("relay", RELAYS)
def test_every_real_payload(shared_server, tmp_path, relay):
    twins = Twins(tmp_path, shared_server)
    twins.server.relay = RELAYS[relay]
    names = [path.relative_to(PAYLOADS).with_suffix("").as_posix() for path in sorted(PAYLOADS.rglob("*.json"))]
    replies = [twins.respond(twins.recorded(name), name.partition("/")[0]) for name in names]
    assert any(reply.stdout for reply in replies)


@pytest.mark.parametrize("name", sorted(file.stem for file in CASES.glob("*.jsonl")))
def test_every_case(shared_server, tmp_path, name):
    for number, case in enumerate(load(name)):
        assert play(case, Twins(tmp_path / str(number), shared_server)) == []
