"""Linear-time patterns, ours and users'. RE2 is given bytes, because lone surrogates make it raise on text."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import re2

from hookwright.model.limits import MEGABYTE

Pattern = Any  # RE2 ships no types.


def _options(*, ignore_case: bool = False) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 64 * MEGABYTE  # Only a ceiling. Under the default, a large set thrashes its cache of states.
    options.case_sensitive = not ignore_case
    return options


@lru_cache(maxsize=2048)
def compiled(pattern: str) -> Pattern:
    """Compile a pattern for use on bytes. Raises `ValueError` with the cause if it is invalid."""
    try:
        return re2.compile(pattern.encode(), _options())
    except re2.error as error:
        cause = error.args[0]
        raise ValueError(cause.decode(errors="replace") if isinstance(cause, bytes) else cause) from None


class Keywords:
    """Tells in one pass which of many small patterns occur in a text, in any letter case."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._set = re2.Set.SearchSet(_options(ignore_case=True))
        for pattern in patterns:
            self._set.Add(pattern.encode())
        self._set.Compile()

    def present(self, data: bytes) -> list[int]:
        return self._set.Match(data) or []


class Offsets:
    """Turns offsets into `to_bytes(text)` back into offsets into `text`, in linear time if asked in order."""

    def __init__(self, text: str, data: bytes) -> None:
        self._data = None if len(text) == len(data) else data
        self._byte = self._character = 0

    def __call__(self, offset: int) -> int:
        if self._data is None:
            return offset
        low, high = sorted((self._byte, offset))
        distance = len(self._data[low:high].decode(errors="surrogatepass"))
        self._character += distance if offset >= self._byte else -distance
        self._byte = offset
        return self._character
