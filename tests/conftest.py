import pytest
from hypothesis import HealthCheck, settings

from tests.support.sandbox import Sandbox

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path.resolve())
