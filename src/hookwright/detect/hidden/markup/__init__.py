"""The parts of HTML or Markdown that a browser does not show. Most of them are harmless."""

from __future__ import annotations

import re

from msgspec import Struct

from hookwright.rules.hidden import Technique

_SIGNS = (
    r"(?i)<(?:!--|style|template|no[sef]|desc|metadata)"
    r"|\s(?:hidden[\s=/>]|(?:style|class|type|(?:bg)?color|display|visibility|opacity|font-size)\s*+=)"
)


class Region(Struct, frozen=True):
    """A whole comment or element, tags included; or a stretch of text, if its element also shows something."""

    start: int
    end: int
    technique: Technique
    text: str
    """The words alone: no tags, entities or line numbers."""


def concealed_regions(text: str) -> list[Region]:
    """Return the concealed regions that hold any text, in order and without overlap.

    The text may be a fragment, and its lines may be numbered. Raises `UninspectableError` past a limit.
    """
    has_aside = "]:" in text and re.search(r"\]:[ \t]*+(?:#|<>)", text)
    if not has_aside and not ("<" in text and re.search(_SIGNS, text)):
        return []
    from hookwright.detect.hidden.markup.page import Page

    return Page(text).regions()
