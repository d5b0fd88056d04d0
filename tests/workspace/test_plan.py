import os

import pytest

from hookwright.model.finding import UninspectableError
from hookwright.workspace.plan import MAX_PLAN_BYTES, open_items, open_items_in

PLAN = "- [ ] café\n- [x] done\n- [ ] second\n"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("- [ ] a\n* [ ] b\n+ [ ] c\n\n1. [ ] d\n2) [ ] e", 5),
        ("- [x] a\n    - [ ] b\n\t\t- [ ] c\n- [X] d", 2),
        ("> - [ ] quoted", 1),
        ("Steps:\n- [ ] a\n  goes on [ ] here", 1),
        ("-\u00a0[\u00a0]\u00a0pasted", 1),
        ("- [ ] a\r- [ ] b\r", 2),
        ("```\n- [ ] example\n```\n~~~md\n- [ ] example\n~~~\n- [ ] real", 1),
        ("<!--\n- [ ] template\n-->\n", 0),
        ("Write `- [ ] task` for a task.\n\n[ ] no list", 0),
        ("- [ ](link)\n- [] a\n- [ ]\n- text [ ] b", 0),
        ("> " * 5000 + "- [ ] too deep to show", 0),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_unchecked_items_are_counted(text, count):
    assert open_items(text) == count


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_plan_reads_alike_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "TODO.md").write_bytes(PLAN.replace("\n", "\r\n").encode(encoding))
    assert open_items_in(tmp_path / "TODO.md") == 2


def test_no_plan_is_no_task(tmp_path):
    assert open_items_in(tmp_path / "TODO.md") == 0


@pytest.mark.parametrize(
    "make",
    [
        os.mkdir,
        os.mkfifo,
        lambda path: path.symlink_to(path),
        lambda path: path.write_bytes(bytes(16)),
        lambda path: path.write_bytes(b"a" * (MAX_PLAN_BYTES + 1)),
    ],
)
def test_a_plan_that_cannot_be_read_is_not_clean(tmp_path, make):
    make(tmp_path / "TODO.md")
    with pytest.raises(UninspectableError):
        open_items_in(tmp_path / "TODO.md")
