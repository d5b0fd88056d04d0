import sys

import pytest

from tests.support.server import RELAYS, Server

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]  # They look at processes through /proc.


@pytest.fixture(params=RELAYS)
def server(request, sandbox):
    server = Server(sandbox, RELAYS[request.param])
    yield server
    server.close()
