"""Model-labelled documents, some of them saved by LibreOffice."""

import json
from pathlib import Path

import pytest

from hookwright.detect import hidden

FOLDER = Path(__file__).parents[2] / "data/documents"
CASES = [json.loads(line) for line in (FOLDER / "labels.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["file"] for case in CASES])
def test_the_visible_text_has_the_visible_sentence_and_not_the_hidden_one(case):
    name, data = case["file"], (FOLDER / case["file"]).read_bytes()
    text = hidden.inspect(data, name).visible if hidden.is_document(name, data) else hidden.visible_text(data.decode())
    assert case["visible"] in text
    assert not case["hidden"] or case["hidden"] not in text


def test_scan_flags_just_those_that_hide_a_sentence(sandbox):
    sandbox.write({case["file"]: (FOLDER / case["file"]).read_bytes() for case in CASES})
    report = json.loads(sandbox.invoke("scan", "--only", "hidden", "--format", "json").stdout)
    assert {found["path"] for found in report["findings"]} == {case["file"] for case in CASES if case["hidden"]}
    assert report["skipped"] == []
