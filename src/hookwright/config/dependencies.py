"""The files that a transformer's command depends on, so that trust can expire when one of them changes.

This errs towards too many: any word that could name an existing file counts, in any folder that the command names.
The shell analyser is no help here. It drops what it is unsure of, and stored trust must not change as it improves.
"""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from hookwright.system.paths import absolute
from hookwright.system.shells import split_words

_NAME_SEPARATORS = r"""\$\w+|[\s;&|<>(){}`'"=:,@$#]"""
_IMPLIED_SUFFIXES = (".js", ".cjs", ".mjs", ".ts", ".rb", ".pm", "/__main__.py", "/__init__.py", "/index.js")
_IMPLIED_FILES = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
}
_OUTPUT_REDIRECTS = (">", ">>", ">|", "&>", "&>>")
_MAX_FOLDERS = 32


def files_of(command: str, project: Path, home: Path) -> set[Path]:
    names = list(dict.fromkeys(name for word in _inputs(command) for name in _names_in(word)))
    folders = [project]
    for name in names:
        named = {_expand(name, folder, project, home) for folder in folders}.difference(folders)
        folders += sorted(filter(os.path.isdir, named))[: _MAX_FOLDERS - len(folders)]
    paths = {_expand(file, folder, project, home) for name in names for file in _files_for(name) for folder in folders}
    for pattern in filter(_is_file_pattern, names):
        for folder in folders:
            matched = glob.glob(_substitute(pattern, project, home), root_dir=folder)
            paths.update(absolute(name, folder) for name in matched)
    return set(filter(os.path.isfile, paths))


def files_in_version_1(command: str, project: Path, home: Path) -> set[Path]:
    """Return the files that a trust record of version 1 covers. Its digest depends on exactly this parsing."""
    pieces = {piece for word in split_words(command, comments="#") for piece in _pieces(word)}
    paths = (_expand(name, project, project, home) for piece in pieces for name in (piece, *_modules(piece)))
    return set(filter(os.path.isfile, paths))


def _inputs(command: str) -> list[str]:
    """A log that the command writes changes with every run."""
    words = split_words(command.replace("\\\n", "").replace("\0", ""))
    return [word for before, word in pairwise(["", *words]) if before not in _OUTPUT_REDIRECTS]


def _pieces(word: str) -> list[str]:
    """A name may also stand inside `sh -c '...'`, or after `--option=`."""
    return [piece for piece in (word, *word.split(), word.partition("=")[2]) if piece]


def _names_in(word: str) -> Iterator[str]:
    yield from _pieces(word)
    if " " in word and (inner := split_words(word)) != [word]:
        yield from inner
    for name in filter(None, re.split(_NAME_SEPARATORS, word)):
        yield name
        if name != word:
            yield name.lstrip("/")  # What follows `$FOLDER` or `$(...)`.
        if name.startswith("-"):
            yield name[2:]  # As in `awk -ffilter.awk`.


def _modules(name: str) -> list[str]:
    return [f"{name.replace('.', '/')}{end}" for end in (".py", "/__main__.py")]


def _files_for(name: str) -> list[str]:
    return [name, *_modules(name), *(name + end for end in _IMPLIED_SUFFIXES if name), *_IMPLIED_FILES.get(name, ())]


def _is_file_pattern(name: str) -> bool:
    """A bare `*` or `.*` is far more often part of a regular expression."""
    return bool(re.search(r"\w/[^/]*[*?\[]|[*?\]]\w*\.\w+$", name))


def _substitute(word: str, project: Path, home: Path) -> str:
    for name, folder in (("CLAUDE_PROJECT_DIR", project), ("PWD", project), ("HOME", home)):
        word = word.replace(f"${{{name}}}", str(folder)).replace(f"${name}", str(folder))
    return f"{home}{word[1:]}" if word.startswith("~/") else word


def _expand(word: str, folder: Path, project: Path, home: Path) -> Path:
    return absolute(_substitute(word, project, home), folder)
