"""The fastest way to call this installation from a host's settings."""

from __future__ import annotations

import sys


def hook_program() -> list[str]:
    """Return the words that stand before `hook` or `record`. No file of a project can shadow them."""
    return [sys.executable, "-I", "-m", "hookwright"]
