import os
import signal
from pathlib import Path

import pytest

from hookwright.results.documents.removal import MARKER
from tests.support.documents import SENTENCE, VISIBLE, vanishing_word_file
from tests.support.sandbox import Answer
from tests.support.server import RELAYS, eventually, parent_of


def has_run_a_process(pid):
    """The kernel adds the page faults of each child that has ended to its parent's."""
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[8]) > 0


@pytest.mark.parametrize("server", list(RELAYS)[-1:], indirect=True)
def test_a_document_that_one_worker_has_parsed_is_not_parsed_by_the_next(sandbox, server):
    sandbox.write({"offer.docx": vanishing_word_file()})
    sandbox.configure("[checkpoints]\nenabled = false")  # The saver would run git.
    call = sandbox.call("Bash", command="pandoc offer.docx -t plain")
    result = sandbox.payload("PostToolUse", **call, tool_response={"stdout": f"{VISIBLE} {SENTENCE}"})
    first = server.start().call(result)
    assert Answer(first).output["stdout"] == f"{VISIBLE} {MARKER}"
    (parser,) = filter(has_run_a_process, server.workers)
    os.kill(parser, signal.SIGKILL)
    eventually(lambda: not parent_of(parser))

    assert server.call(result) == first
    assert not any(map(has_run_a_process, server.workers))
    assert not any(b"eleven" in file.read_bytes() for file in sandbox.home.rglob("*") if file.is_file())
