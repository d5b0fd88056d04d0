import pytest

from tests.support.cases import CASES, load, play


@pytest.mark.parametrize(
    "case",
    [pytest.param(case, id=case["id"]) for file in sorted(CASES.glob("*.jsonl")) for case in load(file.stem)],
)
def test_case(case, twins):
    assert play(case, twins) == []
