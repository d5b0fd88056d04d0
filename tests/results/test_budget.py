import re

from hypothesis import given
from hypothesis import strategies as st

from hookwright.results.budget import gaps_named, shorten
from hookwright.workspace.fingerprints import Fingerprints
from tests.support.tokens import token

KEY = Fingerprints(b"k" * 32)
LINES = [f"step {number} compiled without incident" for number in range(1, 8001)]


def run(sandbox, lines, tool="Bash"):
    return sandbox.after(tool, "\n".join(lines) + "\n", command="make")


def test_keeps_whole_lines_of_the_start_the_end_and_errors(sandbox):
    lines = [*LINES[:4000], "src/a.c:7: error: no such type", *LINES[4000:]]
    answer = run(sandbox, lines)
    shown = answer.output["stdout"]
    kept = [line for line in shown.splitlines() if not line.startswith("[hookwright:cut-")]
    assert 190_000 < len(shown) <= 200_000
    assert {lines[0], lines[4000], lines[-1]} <= set(kept) <= set(lines)
    omitted = [int(last) - int(first) + 1 for first, last in re.findall(r"lines (\d+)-(\d+) omitted", shown)]
    assert len(kept) + sum(omitted) == len(lines)
    assert "To get the rest" in answer.context
    assert "results.max_tokens" in answer.notice


def test_a_tool_may_have_a_budget_of_its_own(sandbox):
    sandbox.configure('[results.max_tokens_by_tool]\n"mcp__logs__*" = 300')
    assert len(run(sandbox, LINES[:500], "mcp__logs__tail").output[0]["text"]) <= 1200
    assert run(sandbox, LINES[:500]).silent


def test_a_secret_is_masked_before_a_cut_could_split_it(sandbox):
    sandbox.configure("[results]\nmax_tokens = 100")
    secret = token("github-token")
    for padding in range(120, 160, 8):
        shown = sandbox.after("Bash", f"{'x ' * (padding // 2)}{secret}{' y' * 900}", command="make").output["stdout"]
        assert secret[:8] not in shown
        assert shown.count("[") == shown.count("]")


def test_many_small_fields_share_one_budget(sandbox):
    sandbox.configure("[results]\nmax_tokens = 300")
    blocks = [{"type": "text", "text": line} for line in LINES[:400]]
    (block,) = sandbox.send("PostToolUse", **sandbox.call("mcp__logs__tail"), tool_response=blocks).output
    assert len(block["text"]) <= 1200
    assert block["text"].startswith(LINES[0])
    assert block["text"].endswith(LINES[399])


@given(
    st.lists(st.sampled_from(["word " * 9, "\n", "\r\n", "an error 1\n", "fatal: é\n", "x" * 300]), min_size=30),
    st.integers(200, 2000),
)
def test_the_gaps_put_back_give_the_original(parts, max_bytes):
    text = "".join(parts)
    original, short = text.replace("\r\n", "\n"), shorten(text, max_bytes, KEY).replace("\r\n", "\n")
    assert len(short) <= max_bytes * 1.5
    for marker, gap in gaps_named(short, original, KEY).items():
        short = short.replace(marker, gap)
    assert short == original
