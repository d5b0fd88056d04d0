"""Reads the data files that ship in the package."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from hookwright.model.finding import Rule

R = TypeVar("R", bound=Rule)

DATA = Path(__file__).parent / "data"


def read_data(name: str) -> dict[str, Any]:
    """Parse one TOML file, named relative to `rules/data`. A wheel has it as JSON too, which is quicker to read."""
    source = DATA / name
    try:
        return msgspec.json.decode(source.with_suffix(".json").read_bytes(), type=dict[str, Any])
    except FileNotFoundError:
        import tomllib

        return tomllib.loads(source.read_text(encoding="utf-8"))


def read_folder(folder: str) -> list[dict[str, Any]]:
    """Parse the TOML files of a folder of `rules/data`, in the order of their names."""
    return [read_data(f"{folder}/{file.name}") for file in sorted((DATA / folder).glob("*.toml"))]


@cache
def load_rules(folder: str, kind: type[R]) -> tuple[R, ...]:
    """Return the `[[rule]]` entries of a folder of `rules/data`."""
    return tuple(msgspec.convert(entry, kind) for file in read_folder(folder) for entry in file.get("rule", ()))
