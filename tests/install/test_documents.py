import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.install.documents import open_document
from hookwright.install.errors import SetupError
from hookwright.install.receipts import Receipt

JSON_ENTRY = {"hooks": [{"type": "command", "command": "ours"}]}
TOML_ENTRY = {"event": "Stop", "command": "ours"}
THEIRS = '{"hooks": [{"type": "command", "command": "a // b, ]"}]}'


def round_trip(name, text, entry):
    document = open_document(Path(name), text.encode())
    for event in ("Stop", "PreToolUse"):
        document.add(event, entry | ({"event": event} if "event" in entry else {}))
    edited = document.text
    assert len(document.remove(lambda hook: hook.command == "ours")) == 2
    return edited, document.text


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{"a":1}',
        '{ "a": 1 }\n',
        '{\n\t"a": 1 // why, then\n}\n',
        '{\r\n    "a": [1, 2],\r\n}\r\n',
        "// head\n{\n  // nothing yet\n}\n// foot\n",
        '{\n  "hooks": {\n    "Stop": [\n      ' + THEIRS + ' /* kept */\n    ]\n  },\n  "z": "é"\n}',
        '{"hooks": {"Stop": [' + THEIRS + ",]}}",
        '{"hooks": 1, "hooks": {"Stop": [' + THEIRS + "]}}",
    ],
)
def test_removing_undoes_adding_in_json(text):
    edited, restored = round_trip("settings.json", text, JSON_ENTRY)
    assert restored == text
    assert edited.count("\r\n") in (0, edited.count("\n"))


_VALUES = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3), max_leaves=4)


@given(st.dictionaries(st.text(max_size=4), _VALUES, max_size=3), st.sampled_from([None, 0, 2, 4, "\t"]), st.booleans())
def test_any_json_object_comes_back(settings, indent, escaped):
    text = json.dumps(settings, indent=indent, ensure_ascii=escaped)
    edited, restored = round_trip("settings.json", text, JSON_ENTRY)
    assert json.loads(edited) == settings | {"hooks": {"Stop": [JSON_ENTRY], "PreToolUse": [JSON_ENTRY]}}
    assert restored == text


def test_added_json_follows_the_files_indentation():
    edited, _ = round_trip("settings.json", json.dumps({"a": 1}, indent=4), JSON_ENTRY)
    assert edited == json.dumps(json.loads(edited), indent=4)


def test_our_handler_leaves_a_group_that_it_shares():
    text = '{"hooks": {"Stop": [{"hooks": [ // ours first\n {"command": "ours"}, {"command": "theirs"}]}]}}'
    document = open_document(Path("settings.json"), text.encode())
    document.remove(lambda hook: hook.command == "ours")
    assert [hook.command for hook in document.hooks()] == ["theirs"]
    assert "// ours first" in document.text


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x" # why\n',
        '[[hooks]]\nevent = "Stop"\n# why\ncommand = "theirs"\n\n# next\n[models.a]\nsize = 1\n',
        'a = 1\r\n\r\n[[ hooks ]]\r\nevent = "Stop"\r\ncommand = "theirs"\r\n',
        "hooks = []\n\n[models.a]\nsize = 1\n",
        'hooks = [{event = "Stop", command = "theirs"}]\n',
    ],
)
def test_removing_undoes_adding_in_toml(text):
    assert round_trip("config.toml", text, TOML_ENTRY)[1] == text


def test_an_edit_that_would_change_something_else_is_refused():
    text = 'note = """\n[[hooks]]\nx\n"""\n[[hooks]]\nevent = "Stop"\ncommand = "ours"\n'
    with pytest.raises(SetupError, match="cannot be edited safely"):
        open_document(Path("config.toml"), text.encode()).remove(lambda hook: True)


@given(st.none() | st.binary(max_size=8), st.binary(max_size=8))
def test_a_receipt_gives_back_the_original(original, written):
    assert Receipt.of(original, written, 0, (), b"").undo(written) == original
