import gc
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support.differential import DifferentialSandbox
from tests.support.sandbox import Sandbox
from tests.support.server import FASTEST, Server

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=600, derandomize=False)
settings.load_profile("quick")

gc.set_threshold(50_000)  # The default spends a twentieth of the run looking for cycles.


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    return (yield) + 1  # Some tests wait for a timeout, and would leave a core idle.


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would walk through the thousands of test items.


@pytest.fixture(scope="session", autouse=True)
def _nothing_above_the_sandboxes(tmp_path_factory):
    """Hookwright looks upwards for repositories, configs and locks, so one of the machine's would join every test."""
    names = (".git", ".vcp", "hookwright.toml", "workflowhooker.toml", "LOCK.*")
    for found in (path for folder in tmp_path_factory.getbasetemp().parents for n in names for path in folder.glob(n)):
        pytest.exit(f"{found} would affect the tests. Set TMPDIR to a folder that does not lie below it.")


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path.resolve())


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    server = Server(Sandbox(tmp_path_factory.mktemp("server")), FASTEST).start()
    pid = server.pid
    yield server
    last_pid = server.pid
    server.close()
    assert last_pid == pid


@pytest.fixture
def twins(request, tmp_path):
    if sys.platform != "linux":  # Watching a server takes /proc.
        return request.getfixturevalue("sandbox")
    return DifferentialSandbox(tmp_path.resolve(), request.getfixturevalue("shared_server"))
