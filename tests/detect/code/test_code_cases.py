"""Runs tests/data/code/NAME.SUFFIX.cases. A case is `--- VERDICT [CWE]: TITLE` and then the text of a file."""

import re
from pathlib import Path

import pytest

from hookwright.detect import code

FOLDER = Path(__file__).parents[2] / "data" / "code"
CASES = [
    pytest.param(file.stem, verdict, text, id=f"{file.stem}: {title}")
    for file in sorted(FOLDER.glob("*.cases"))
    for verdict, title, text in re.findall(r"(?ms)^--- ([^:]+): (.*?)\n(.*?)(?=^--- |\Z)", file.read_text())
]


@pytest.mark.parametrize(("path", "verdict", "text"), CASES)
def test_case(path, verdict, text):
    found = {f"{'note' if finding.advisory else 'deny'} {finding.rule.cwe}" for finding in code.find(text, path)}
    assert (found or {"allow"}) == {verdict}
