"""Checks the patterns of users' rules as they are read."""

from __future__ import annotations

import re2


def count_groups(pattern: str, *, shown: str = "") -> int:
    """Raises `ValueError` if the pattern is invalid. `shown` is how the user spelled it, if otherwise."""
    options = re2.Options()
    options.log_errors = False
    try:
        return int(re2.compile(pattern, options).groups)
    except re2.error:
        raise ValueError(f"{shown or pattern!r} is not a valid RE2 pattern") from None
