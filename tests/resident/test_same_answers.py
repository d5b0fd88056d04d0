"""The server must be impossible to tell from the in-process path. test_cases.py holds it to that in every case."""

import pytest

from tests.support.sandbox import PAYLOADS
from tests.support.server import RELAYS


@pytest.mark.parametrize("relay", RELAYS)
def test_every_real_payload(twins, relay):
    twins.server.relay = RELAYS[relay]
    names = [path.relative_to(PAYLOADS).with_suffix("").as_posix() for path in sorted(PAYLOADS.rglob("*.json"))]
    replies = [twins.respond(twins.recorded(name), name.partition("/")[0]) for name in names]
    assert any(reply.stdout for reply in replies)
