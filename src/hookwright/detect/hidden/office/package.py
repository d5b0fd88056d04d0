"""The ZIP archive of an Office file, opened under limits and with no entity expansion."""

from __future__ import annotations

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree
from msgspec import Struct

from hookwright.detect.hidden.office.elements import Element, attribute, children
from hookwright.model.finding import UninspectableError
from hookwright.model.limits import MEGABYTE

MAX_ENTRIES = 10_000
MAX_UNPACKED_BYTES = 512 * MEGABYTE
MAX_RATIO = 500
"""For an entry of more than a megabyte. Deflate can reach 1,032; the dullest real sheet stays near 50."""
MAX_XML_BYTES = 96 * MEGABYTE
MAX_TREE_TAGS = 1_000_000
"""In the parts that are held whole. This and the next are what can be read within a hook's deadline."""
MAX_STREAMED_TAGS = 4_000_000
"""In worksheets and their strings: about a million cells."""

_DAMAGED = "the document is damaged"
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)


class Relationship(Struct, frozen=True):
    kind: str
    part: str


class Package:
    """Parts are named in lower case and without the leading slash. The empty name is a part that is not there."""

    def __init__(self, data: bytes) -> None:
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        except _ARCHIVE_ERRORS:
            raise UninspectableError(f"{_DAMAGED}: it is not a whole ZIP archive") from None
        self._entries = _checked(self._archive.infolist())
        self._trees: dict[str, Element] = {}
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._xml_bytes = self._tags = self._streamed_tags = 0

    def __contains__(self, part: str) -> bool:
        return part in self._entries

    def xml(self, part: str) -> Element | None:
        if part not in self._entries:
            return None
        if part not in self._trees:
            data = self._read_xml(part)
            self._tags += data.count(b"<")
            if self._tags > MAX_TREE_TAGS:
                raise UninspectableError("the document has too many elements")
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            try:
                self._trees[part] = _without_entities(etree.fromstring(data, parser))
            except etree.XMLSyntaxError:
                raise UninspectableError(f"{_DAMAGED}: its XML cannot be read") from None
        return self._trees[part]

    def required(self, part: str) -> Element:
        if (root := self.xml(part)) is None:
            raise UninspectableError(f"{_DAMAGED}: a part is missing")
        return root

    def stream(self, part: str, *names: str) -> Iterator[Element]:
        """Yield the elements of these names, each emptied when the next is asked for."""
        if part not in self._entries:
            raise UninspectableError(f"{_DAMAGED}: a part is missing")
        data = self._read_xml(part)
        self._streamed_tags += data.count(b"<")
        if self._streamed_tags > MAX_STREAMED_TAGS:
            raise UninspectableError("the workbook has too many cells")
        source, tags = io.BytesIO(data), ["{*}" + name for name in names]
        events = etree.iterparse(source, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            for index, (_, element) in enumerate(events):
                yield element if index else _without_entities(element)
                element.clear()
        except etree.XMLSyntaxError:
            raise UninspectableError(f"{_DAMAGED}: its XML cannot be read") from None

    def head(self, part: str, size: int) -> bytes:
        if part not in self._entries:
            return b""
        try:
            with self._archive.open(self._entries[part]) as file:
                return file.read(size)
        except _ARCHIVE_ERRORS:
            raise UninspectableError(f"{_DAMAGED}: a part cannot be unpacked") from None

    def relationships(self, part: str) -> dict[str, Relationship]:
        if part not in self._relationships:
            folder, name = posixpath.split(part)
            self._relationships[part] = {
                attribute(entry, "Id"): Relationship(
                    attribute(entry, "Type").rpartition("/")[2], self._resolve(folder, attribute(entry, "Target"))
                )
                for entry in children(self.xml(posixpath.join(folder, "_rels", f"{name}.rels")))
                if attribute(entry, "TargetMode") != "External"
            }
        return self._relationships[part]

    def all_related(self, part: str, kind: str) -> list[str]:
        return list(dict.fromkeys(found.part for found in self.relationships(part).values() if found.kind == kind))

    def related(self, part: str, kind: str) -> str:
        return next(iter(self.all_related(part, kind)), "")

    def target(self, part: str, identifier: str) -> str:
        found = self.relationships(part).get(identifier)
        return found.part if found else ""

    def _resolve(self, folder: str, target: str) -> str:
        name = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/").lower()
        return name if name in self._entries else unquote(name)

    def _read_xml(self, part: str) -> bytes:
        size = self._entries[part].file_size
        self._xml_bytes += size
        if self._xml_bytes > MAX_XML_BYTES:
            raise UninspectableError(f"the document unpacks to more than {MAX_XML_BYTES // MEGABYTE} MB of XML")
        return self.head(part, size + 1)


def _checked(entries: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    if len(entries) > MAX_ENTRIES:
        raise UninspectableError(f"the document has more than {MAX_ENTRIES:,} parts")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise UninspectableError(f"the document unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB")
    for entry in entries:
        if entry.flag_bits & 1:
            raise UninspectableError("the document is encrypted")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UninspectableError(f"{_DAMAGED}: it is compressed in a way that Office does not use")
        if entry.file_size > max(MEGABYTE, entry.compress_size * MAX_RATIO):
            raise UninspectableError(f"a part of the document unpacks to more than {MAX_RATIO} times its size")
    named = {entry.filename.replace("\\", "/").lstrip("/").lower(): entry for entry in entries}
    if len(named) < len(entries):  # Programs differ on which of the two they read.
        raise UninspectableError(f"{_DAMAGED}: two parts have the same name")
    named.pop("", None)
    return named


def _without_entities(element: Element) -> Element:
    if element.getroottree().docinfo.internalDTD is not None:
        raise UninspectableError("the document's XML has a DOCTYPE, which may declare entities")
    return element
