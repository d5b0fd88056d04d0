"""Runs the examples in tests/data/test_quality. Each starts `=== what it shows: the rule expected, or quiet`."""

import re
from pathlib import Path

import pytest

from hookwright.detect import tests
from hookwright.detect.tests.examples import sides

EXAMPLES = Path(__file__).parents[2] / "data" / "test_quality"
FILE_NAMES = {
    "python": "test_a.py",
    "typescript": "a.test.ts",
    "go": "a_test.go",
    "java": "ATest.java",
    "ruby": "a_spec.rb",
    "rust": "a_test.rs",
}


def examples():
    for language, path in FILE_NAMES.items():
        _, *parts = re.split(r"^=== (.*): (\S+)\n", (EXAMPLES / f"{language}.txt").read_text(), flags=re.MULTILINE)
        for title, expected, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            yield pytest.param(path, text, expected, id=f"{language}: {title}")


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(("path", "text", "expected"), list(examples()))
def test_an_example_gives_just_the_expected_finding(path, text, expected, newline):
    before, after = (side.replace("\n", newline) for side in sides(text))
    found = [finding.rule.name for finding in tests.introduced(before, after, path)]
    assert found == ([] if expected == "quiet" else [expected])
