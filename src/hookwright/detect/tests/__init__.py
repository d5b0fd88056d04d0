"""Tests that cannot fail, and edits that weaken a test.

Every write asks `is_test_file`, so the parser and the rest of this package are imported only for a test file.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import TYPE_CHECKING

from hookwright.detect.tests.paths import is_test_file
from hookwright.model.finding import Finding, Rule, added

if TYPE_CHECKING:
    from hookwright.detect.tests.suite import Suite

__all__ = ["DEFAULT_MAX_MOCKS", "find", "fires", "introduced", "is_test_file", "rules"]

DEFAULT_MAX_MOCKS = 3


def rules() -> Sequence[Rule]:
    from hookwright.rules.tests import built_in

    return built_in()


def find(
    text: str, path: str = "", extra: tuple[Rule, ...] = (), *, max_mocks: int = DEFAULT_MAX_MOCKS
) -> list[Finding]:
    """Return what is wrong with the tests of a file as they stand."""
    if not is_test_file(path):
        return []
    from hookwright.detect.tests import review

    suite = _read(text, path)
    return _in_order([*(review.standing(suite, max_mocks) if suite else ()), *review.by_pattern(text, extra)])


def introduced(
    before: str,
    after: str,
    path: str,
    extra: tuple[Rule, ...] = (),
    *,
    max_mocks: int = DEFAULT_MAX_MOCKS,
    elsewhere: Iterable[tuple[str, str]] = (),
) -> list[Finding]:
    """Return what an edit weakened or deleted, and what `find` sees only after it. Offsets are into `after`.

    `elsewhere` gives the text and the path of each file that a removed test may have moved to.
    """
    if not is_test_file(path):
        return []
    from hookwright.detect.tests import review

    found = added(review.by_pattern(before, extra), review.by_pattern(after, extra))
    if (old := _read(before, path)) and (new := _read(after, path)):
        found += review.caused(old, new, max_mocks, filter(None, starmap(_read, elsewhere)))
    return _in_order(found)


def fires(rule: Rule, example: str) -> bool:
    """An example is a pytest file, or a diff of one."""
    from hookwright.detect.tests.examples import sides

    return any(finding.rule.id == rule.id for finding in introduced(*sides(example), "test_example.py", (rule,)))


def _read(text: str, path: str) -> Suite | None:
    from hookwright.detect.tests.suite import read_suite

    return read_suite(text, path)


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: finding.start)
