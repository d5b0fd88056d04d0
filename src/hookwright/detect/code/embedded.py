"""Finds the source code in a file: all of it, the scripts of a page, the PHP of a template or a notebook's cells."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from hookwright.detect import syntax
from hookwright.detect.syntax import Language
from hookwright.model.finding import UninspectableError

_PAGES = ("html", "htm", "xhtml", "vue", "svelte")
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/babel", "text/typescript")
_COMMENT_OR_SCRIPT = r"""(?is)<!--.*?(?:-->|\Z)|<script(?=[\s>])((?:"[^"]*+"|'[^']*+'|[^>])*+)>?(.*?)(?:</script|\Z)"""
_RAW_MARKUP = {
    "vue": r"""\sv-html\s*=\s*(?:"([^"]*)"|'([^']*)')""",
    "svelte": r"\{@html\s((?:[^{}]|\{[^{}]*\})*+)\}",
}
_PHP_OPENING = r"(?i)<\?(?:php\b|=|(?=\s))"
_PHP_CODE = r"""(?xs)(?: [^?"'`/\#<]++
    | "(?:[^"\\]++|\\.)*+"? | '(?:[^'\\]++|\\.)*+'? | `(?:[^`\\]++|\\.)*+`?
    | /\*.*?(?:\*/|\Z) | (?://|\#(?!\[))(?:[^?\n]++|\?(?!>))*+
    | <<<[ \t]*+["']?(\w++).*?(?:\n[ \t]*+\1\b|\Z)
    | (?!\?>). )*"""
"""Up to the closing tag, which ends a line comment but not a string, a block comment or a here-document."""
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")


class EmbeddedCode:
    """Code put together from pieces of a file, which can tell where each character came from."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._pieces: list[str] = []
        self._starts: list[int] = []
        self._file_offsets: list[int] = []
        self._length = 0

    def add(self, piece: str, offset: int) -> None:
        self._pieces.append(piece)
        self._starts.append(self._length)
        self._file_offsets.append(offset)
        self._length += len(piece)

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def locate(self, offset: int) -> int:
        piece = bisect_right(self._starts, offset) - 1
        return self._file_offsets[piece] + offset - self._starts[piece]


def extract_code(text: str, path: str) -> EmbeddedCode | None:
    language = syntax.language_of(path)
    if language == "php":
        return php_code(text)
    if language:
        source = EmbeddedCode(language)
        source.add(text, 0)
        return source
    suffix = path.rpartition(".")[2].lower() if "." in path else ""
    if suffix in _PAGES:
        return _page(text, suffix)
    return _notebook(text) if suffix == "ipynb" else None


def php_code(text: str) -> EmbeddedCode:
    """Leave out the HTML between PHP's tags, which the grammar would read as code. Text without a tag is all code."""
    source = EmbeddedCode("php")
    source.add("<?php ", 0)
    find_opening, match_code = re.compile(_PHP_OPENING).search, re.compile(_PHP_CODE).match
    if not (opening := find_opening(text)):
        source.add(text, 0)
    while opening:
        code = match_code(text, opening.end())
        assert code is not None
        if opening[0] == "<?=":
            source.add("echo ", opening.start())
        source.add(code[0], code.start())
        if code.end() < len(text):  # A closing tag ends a statement, but none may follow `switch (...):`.
            source.add("\n" if code[0].rstrip().endswith((":", "{")) else "\n;", code.end())
        opening = find_opening(text, code.end())
    return source


def _attribute(attributes: str, name: str) -> str:
    match = re.search(rf"""(?i)(?<![\w-]){name}\s*=\s*["']?([^"'\s>]*)""", attributes)
    return match[1].lower() if match else ""


def _page(text: str, suffix: str) -> EmbeddedCode:
    """The scripts of a page share their variables, and a component's raw markup is read as `$html(...)` after them."""
    source = EmbeddedCode("javascript")
    markup = []
    position = 0
    for match in re.finditer(_COMMENT_OR_SCRIPT, text):
        markup.append((position, match.start()))
        position = match.end()
        if match[2] is not None and _attribute(match[1], "type") in _SCRIPT_TYPES:
            if dialect := syntax.language_of("." + _attribute(match[1], "lang")):
                source.language = dialect
            source.add(match[2] + "\n;", match.start(2))
    for start, end in [*markup, (position, len(text))] if suffix in _RAW_MARKUP else ():
        for match in re.compile(_RAW_MARKUP[suffix]).finditer(text, start, end):
            expression = match.lastindex or 1
            source.add("$html(computed(", match.start() + 1)  # The expression may name a computed property.
            source.add(match[expression], match.start(expression))
            source.add("));\n", match.end() - 2)
    return source


def _notebook(text: str) -> EmbeddedCode | None:
    try:
        cells = json.loads(text.removeprefix("\ufeff") or "{}").get("cells", [])
        contents = [(cell.get("cell_type"), cell["source"]) for cell in cells if "source" in cell]
        source = EmbeddedCode("python")
        for (kind, content), start in zip(
            contents, _positions(text, [content for _, content in contents]), strict=False
        ):
            code = "".join(content)
            if kind == "code" and (not code.startswith("%%") or code.startswith(_PYTHON_CELL_MAGICS)):
                _add_cell(source, text, start, 1 if isinstance(content, str) else len(content))
    except json.JSONDecodeError:
        return None  # Nothing can run it, so it is plain text.
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise UninspectableError("the notebook is not valid") from None
    return source


def _positions(text: str, contents: list[Any]) -> Iterator[int]:
    """Yield the offset of each cell's source. Outputs and metadata may have keys of the same name."""
    decoder = json.JSONDecoder()
    keys = re.finditer(r'(?<!\\)"source"\s*:\s*', text)
    for content in contents:
        yield next((key.end() for key in keys if decoder.raw_decode(text, key.end())[0] == content), len(text))


def _add_cell(source: EmbeddedCode, text: str, start: int, strings: int) -> None:
    """Add a cell's lines, with those that are IPython's commands turned into comments."""
    literals = re.compile(r'"((?:[^"\\]++|\\.)*+)"').finditer(text, start)
    end = start
    for _, literal in zip(range(strings), literals, strict=False):
        end = literal.end()
        for line in re.compile(r"(?:[^\\]++|\\[^n])*+(?:\\n)?").finditer(text, *literal.span(1)):
            code = json.loads(f'"{line[0]}"')
            code = re.sub(r"^(\s*)(%time(?:it)? )", lambda magic: magic[1] + "_ =".ljust(len(magic[2])), code)
            source.add(re.sub(r"^(\s*)[%!](?=[%\w./])", r"\1#", code), line.start())
    source.add("\n", end)
