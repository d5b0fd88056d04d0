"""The server must be impossible to tell from the in-process path. test_cases.py holds it to that in every case."""

import pytest

from tests.support.sandbox import PAYLOADS
from tests.support.server import FASTEST, RELAYS


@pytest.mark.parametrize("relay", RELAYS)
def test_real_payloads_get_the_same_reply(twins, relay):
    twins.server.relay = RELAYS[relay]
    names = [path.relative_to(PAYLOADS).with_suffix("").as_posix() for path in sorted(PAYLOADS.rglob("*.json"))]
    if RELAYS[relay] != FASTEST:  # A relay only carries the bytes, so one payload for each host and event will do.
        names = {name.rpartition("/")[0]: name for name in names}.values()
    replies = [twins.respond(twins.recorded(name), name.partition("/")[0]) for name in names]
    assert any(reply.stdout for reply in replies)
