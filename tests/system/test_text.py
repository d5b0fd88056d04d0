import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.system.files import read_text
from hookwright.system.text import decode, decode_for_editing, well_formed

TEXT = "café 😀\r\n"
SAVED = [
    (mark + TEXT).encode(codec)
    for codec in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
    for mark in ("", "\ufeff")
]
BINARY = [
    b"\x89PNG\0\0",
    b"\0asm\1\0\0\0",
    b"\0\0\0\x18ftypmp42\0\0\0\0",
    b"\0\0\1\0\1\0\x10\x10",
    b"\0\1\0\0\0\x0c\0\x80",
    bytes(64),
]


@pytest.mark.parametrize("data", SAVED)
def test_each_unicode_encoding_is_read_and_written_back(data):
    text, encoding = decode_for_editing(data)
    assert text == decode(data) == TEXT
    assert encoding.encode(text) == data


@given(st.binary())
def test_bytes_that_are_not_utf8_round_trip(tail):
    data = b"caf\xe9" + tail
    text, encoding = decode_for_editing(data)
    assert encoding.encode(text) == data


def test_an_undecodable_byte_is_shown_as_a_replacement_character():
    assert well_formed(decode(b"caf\xe9")) == "caf\ufffd"


@pytest.mark.parametrize("data", [*BINARY, codecs.BOM_UTF16_LE + b"a\0b"])
def test_a_binary_or_truncated_file_has_no_text(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    assert read_text(tmp_path / "file") is None
