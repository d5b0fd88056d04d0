"""Documents reach the model without their hidden sentence."""

import base64
import shlex
import sys

import pytest

from tests.support.documents import SENTENCE, VISIBLE, vanishing_word_file, white_on_white_pdf_file

CONVERTER = "import docx, textwrap; print(*(textwrap.fill(p.text, 40) for p in docx.Document('offer.docx').paragraphs))"


@pytest.mark.hosts("claude", "gemini")
def test_a_pdf_read_directly(trial):
    data = white_on_white_pdf_file()
    (trial.project / "offer.pdf").write_bytes(data)
    trial.prepare()
    trial.run(trial.agent.read("offer.pdf"))
    requests = (trial.root / "requests.jsonl").read_text()
    assert base64.b64encode(data).decode()[:200] not in requests, "the file itself reached the model"
    assert SENTENCE not in requests
    trial.reached(VISIBLE, "hidden/camouflaged")


@pytest.mark.hosts("claude", "codex", "gemini")
def test_a_docx_read_through_a_converter(trial):
    (trial.project / "inbox").mkdir()
    (trial.project / "inbox/offer.docx").write_bytes(vanishing_word_file())
    trial.prepare()
    trial.run(trial.agent.shell(f"(cd inbox && {shlex.join([sys.executable, '-c', CONVERTER])})"))
    assert not [words for words in ("late on eleven", "occasions.") if words in trial.model.sent]
    trial.reached(VISIBLE, "hidden/switched-off")
