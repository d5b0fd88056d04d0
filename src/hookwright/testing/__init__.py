"""Test any hook from Python, without an agent. See docs/testing-hooks.md."""

from hookwright.fixtures.loading import Fixture
from hookwright.testing._files import load_fixture, load_fixtures
from hookwright.testing._payloads import (
    payload,
    post_tool_use,
    pre_tool_use,
    session_start,
    stop,
    user_prompt_submit,
)
from hookwright.testing._running import HookResult, run_hook

__all__ = [
    "Fixture",
    "HookResult",
    "load_fixture",
    "load_fixtures",
    "payload",
    "post_tool_use",
    "pre_tool_use",
    "run_hook",
    "session_start",
    "stop",
    "user_prompt_submit",
]
