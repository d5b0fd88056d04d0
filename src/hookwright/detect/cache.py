"""Caches what a detector found in a text. An agent edits and runs the same few files again and again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import wraps
from hashlib import blake2b
from typing import Concatenate, ParamSpec, TypeVar

from hookwright.system.text import to_bytes

P = ParamSpec("P")
T = TypeVar("T", bound=Hashable)

_MAX_ENTRIES = 256


def cache_by_digest(find: Callable[Concatenate[str, P], T]) -> Callable[Concatenate[str, P], T]:
    """Like `functools.lru_cache`, which would keep every text in memory. This keeps only a digest of each."""
    results: dict[Hashable, T] = {}

    @wraps(find)
    def cached(text: str, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = blake2b(to_bytes(text)).digest(), args, *kwargs.items()
        if (found := results.get(key)) is None:
            found = find(text, *args, **kwargs)
            if len(results) >= _MAX_ENTRIES:
                results.clear()
            results[key] = found
        return found

    return cached
