"""Finds text that is invisible to people but returned by text extractors. Format readers are imported lazily."""

from __future__ import annotations

from collections.abc import Sequence

from hookwright.detect import paths
from hookwright.detect.hidden.document import Document
from hookwright.model.finding import Finding, Rule, UninspectableError
from hookwright.model.limits import MAX_FILE_BYTES, MEGABYTE
from hookwright.rules.hidden import HiddenRule, rule_for
from hookwright.rules.loader import load_rules

__all__ = [
    "DOCUMENT_SUFFIXES",
    "PAGE_SUFFIXES",
    "Document",
    "find",
    "fires",
    "inspect",
    "is_document",
    "rules",
    "visible_text",
]

DOCUMENT_SUFFIXES = paths.names("inspectable_suffixes")
PAGE_SUFFIXES = paths.names("html_suffixes")
_PDF, _ZIP, _COMPOUND_FILE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def rules() -> Sequence[Rule]:
    return load_rules("hidden", HiddenRule)


def find(text: str, path: str = "", extra: tuple[Rule, ...] = ()) -> list[Finding]:
    """Return the concealed regions of HTML or Markdown that address the reader or tell it what to conclude."""
    if path and not paths.has_suffix(path, "markup_suffixes"):
        return []
    from hookwright.detect.hidden.markup import concealed_regions
    from hookwright.detect.hidden.prose import is_manipulative

    return [
        Finding(rule_for(region.technique), region.start, region.end, identity=region.text)
        for region in concealed_regions(text)
        if is_manipulative(region.text)
    ]


def fires(rule: Rule, example: str) -> bool:
    findings = inspect(example.encode(), "").findings if is_document("", example.encode()) else find(example)
    return any(finding.rule.id == rule.id for finding in findings)


def visible_text(text: str) -> str:
    """Return the text that a browser shows of an HTML page, a line for each block."""
    from hookwright.detect.hidden.markup.page import Page
    from hookwright.detect.hidden.prose import is_manipulative

    page = Page(text)
    # A style sheet that we do not have may put a dark background behind light text.
    return page.text_outside([r for r in page.regions() if r.technique != "camouflaged" or is_manipulative(r.text)])


def is_document(name: str, head: bytes) -> bool:
    """Whether `inspect` can read a file, going by its name or its first bytes."""
    if head.startswith(_PDF) or name.lower().endswith(DOCUMENT_SUFFIXES):
        return True
    return head.startswith(_ZIP) and head[30:].startswith((b"[Content_Types].xml", b"_rels/.rels", b"docProps/"))


def inspect(data: bytes, name: str) -> Document:
    """Read a PDF, Word, Excel or PowerPoint file, which its content tells apart, or else a web page.

    Raises `UninspectableError` with the cause if it is encrypted, damaged or past a limit.
    """
    if len(data) > MAX_FILE_BYTES:
        raise UninspectableError(f"the document is larger than {MAX_FILE_BYTES // MEGABYTE} MB")
    if data.startswith(_COMPOUND_FILE):
        raise UninspectableError("the document is encrypted, or in a binary format from before Office 2007")
    if name.endswith(PAGE_SUFFIXES) and not is_document("", data[:64]):
        import webencodings

        try:  # As a browser does, so that a page cannot pass for UTF-16 by starting with a NUL.
            text, _ = webencodings.decode(data, "utf-8", errors="surrogateescape")
        except UnicodeDecodeError:
            raise UninspectableError("the page is not valid UTF-16") from None
        return Document(visible_text(text), tuple(find(text)))
    if data.startswith(_ZIP) or (_PDF not in data[:1024] and not name.lower().endswith(".pdf")):
        from hookwright.detect.hidden.office import read
    else:
        from hookwright.detect.hidden.pdf import read
    return read(data)
