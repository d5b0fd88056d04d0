"""Loaders that raise, as a test wants."""

from __future__ import annotations

import os
from pathlib import Path

from hookwright.fixtures.loading import Fixture, Malformed, load, load_all


def load_fixture(path: str | os.PathLike[str]) -> Fixture:
    """Raises `FileNotFoundError`, or `ValueError` for a file that holds no payload."""
    return _sound(load(_existing(path)))


def load_fixtures(folder: str | os.PathLike[str], event: str | None = None) -> list[Fixture]:
    """Load the fixtures at and below a folder, in the order of their paths. Raises as `load_fixture` does."""
    return list(map(_sound, load_all([_existing(folder)], event)))


def _existing(path: str | os.PathLike[str]) -> Path:
    os.stat(path)
    return Path(path)


def _sound(loaded: Fixture | Malformed) -> Fixture:
    if isinstance(loaded, Malformed):
        raise ValueError(f"{loaded.path}: {loaded.cause}")
    return loaded
