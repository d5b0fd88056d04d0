import pytest

from hookwright.detect import tests
from hookwright.detect.tests.examples import sides
from tests.support.quality_examples import examples


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(("path", "text", "expected"), [pytest.param(*rest, id=title) for title, *rest in examples()])
def test_an_example_gives_just_the_expected_finding(path, text, expected, newline):
    before, after = (side.replace("\n", newline) for side in sides(text))
    found = [finding.rule.name for finding in tests.introduced(before, after, path)]
    assert found == ([] if expected == "quiet" else [expected])
