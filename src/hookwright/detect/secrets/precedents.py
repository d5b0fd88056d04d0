"""A dump of credentials, such as a table of users, is too long to judge value by value."""

from __future__ import annotations

from collections.abc import Callable, Hashable

RUN = 100
"""After this many secrets of one kind and length in a row, the next that is made of their characters is one too."""


class Precedents:
    """The values that were judged in one text. It can err only by taking a placeholder among secrets for one."""

    def __init__(self) -> None:
        self._runs: dict[tuple[Hashable, int], tuple[int, set[str]]] = {}

    def is_secret(self, kind: Hashable, value: str, judge: Callable[[], bool]) -> bool:
        key = kind, len(value)
        count, characters = self._runs.get(key) or (0, set())
        if count >= RUN and characters.issuperset(value):
            return True
        if is_secret := judge():
            characters.update(value)
            self._runs[key] = count + 1, characters
        elif count < RUN:
            self._runs.pop(key, None)
        return is_secret
