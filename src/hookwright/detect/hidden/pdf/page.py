"""One page of a PDF, word by word."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from itertools import count, groupby, pairwise

import pypdfium2 as pdfium
from msgspec import Struct
from pypdfium2 import raw

from hookwright.detect.hidden import prose, sight
from hookwright.detect.hidden.box import Box
from hookwright.detect.hidden.pdf import objects
from hookwright.detect.hidden.pdf.objects import Bands, Drawing, Handle, Text
from hookwright.detect.hidden.pdf.pixels import Picture
from hookwright.detect.hidden.transcript import Concealment, Transcript, aside, doubtful
from hookwright.model.finding import UninspectableError

MAX_RENDERINGS = 600
MAX_OBJECTS = 1_500_000
MAX_CHARACTERS_TRACED = 3_000_000
MAX_LAYERS = 4
MIN_POINTS_IN_A_FIGURE = 2

_SOFT_HYPHENS = str.maketrans({"\ufffe": "-\n", "\x02": "-\n", "\r": None, "\0": None})
_LAST_LATIN = "\u024f"
_OVERFLOWS = ("off-page", "clipped", "camouflaged")
_HIDDEN_ANNOTATION = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Budget:
    """The work that one file may cause."""

    def __init__(self) -> None:
        self._spent = 0.0

    def spend(self, *, renderings: int = 0, objects: int = 0, characters: int = 0) -> None:
        self._spent += renderings / MAX_RENDERINGS + objects / MAX_OBJECTS + characters / MAX_CHARACTERS_TRACED
        if self._spent > 1:
            raise UninspectableError("the PDF is too large and intricate to inspect")


class _Word(Struct):
    text: str
    source: Text | None
    """None if the word is beyond suspicion."""
    box: Box
    concealment: Concealment | None = None


def read_page(page: pdfium.PdfPage, transcript: Transcript, budget: Budget) -> None:
    drawing = Drawing(page)
    budget.spend(objects=drawing.count)
    suspects = {objects.address(text.handle): text for text in drawing.texts if drawing.is_suspect(text)}
    drawing.enlarge_specks()
    characters = page.get_textpage()
    if suspects:
        budget.spend(characters=characters.count_chars())
        sources = [_source(characters.raw, index) for index in range(characters.count_chars())]
        words = list(_words(characters.raw, sources, suspects))
        _Examiner(page, drawing, budget, extracted=set(sources)).judge(words)
        for word in words:
            transcript.add(word.text, word.concealment)
    else:
        transcript.add(characters.get_text_range(errors="replace").translate(_SOFT_HYPHENS))
    for annotation in objects.each_annotation(page):
        _read_annotation(annotation, drawing.area, transcript)


def _source(characters: Handle, index: int) -> int:
    return objects.address(raw.FPDFText_GetTextObject(characters, index))


def _words(handle: Handle, sources: list[int], suspects: dict[int, Text]) -> Iterator[_Word]:
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(len(sources)))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)

    def source_of(index: int) -> Text | None:
        return None if text[index].isspace() else suspects.get(sources[index])

    for source, group in groupby(range(len(text)), key=source_of):
        indexes = list(group)
        spelled = text[indexes[0] : indexes[-1] + 1].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        box = _box(handle, indexes[0]) | _box(handle, indexes[-1]) if source else Box(0, 0, 0, 0)
        yield _Word(spelled.translate(_SOFT_HYPHENS), source, box)


def _box(characters: Handle, index: int) -> Box:
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    raw.FPDFText_GetCharBox(characters, index, left, right, bottom, top)
    return objects.finite_box(left.value, bottom.value, right.value, top.value)


class _Examiner:
    def __init__(self, page: pdfium.PdfPage, drawing: Drawing, budget: Budget, *, extracted: set[int]) -> None:
        self._page, self._drawing, self._budget = page, drawing, budget
        self._whole: Picture | None = None
        self._unextracted: Bands[Text] = Bands(drawing.area)
        for text in drawing.texts:
            if objects.address(text.handle) not in extracted:
                self._unextracted.add(text.box, text)

    def judge(self, words: list[_Word]) -> None:
        painted: dict[Text, list[_Word]] = {}
        for word in words:
            if word.source:
                word.concealment = self._from_state(word, word.source)
                if not word.concealment:
                    painted.setdefault(word.source, []).append(word)
        for layer in self._layers(list(painted)):
            whole, without = (
                self._as_drawn(),
                self._render([copy for text in layer for copy in (text, *self._copies(text))]),
            )
            for text in layer:
                for word in painted[text]:
                    drawn = whole.differs(without, word.box)
                    word.concealment = _if_drawn(text) if drawn else _if_blank(word, text, self._cause(word, text))
        self._excuse_recognised_text(words)
        _excuse_overflow(words)
        _keep_strays(words)

    def _from_state(self, word: _Word, text: Text) -> Concealment | None:
        if text.unpainted and not self._copies(text):
            return Concealment("transparent")
        if text.points < self._drawing.min_points:
            return Concealment("tiny", doubtful=text.nested and text.points >= MIN_POINTS_IN_A_FIGURE)
        area = self._drawing.area
        return Concealment("off-page") if word.box.share_in(area) < 0.3 or min(area.width, area.height) < 1 else None

    def _copies(self, text: Text) -> list[Text]:
        """Text that is drawn twice, for a shadow or an outline, is extracted once. It shows if any copy does."""
        return [copy for copy in self._unextracted.under(text.box, 0.5) if copy.box.share_in(text.box) > 0.5]

    def _cause(self, word: _Word, text: Text) -> Concealment:
        if text.unpainted:
            return Concealment("transparent")
        graphics = list(self._drawing.graphics.under(word.box, 0.5))
        if any(graphic.order > text.order for graphic in graphics):
            return Concealment("covered")
        if any(sight.indistinct(text.ink, paper) for paper in (sight.WHITE, *(found.colour for found in graphics))):
            return Concealment("camouflaged")
        if text.clipped or (text.nested and not text.layered):
            return Concealment("clipped")
        return Concealment("transparent" if text.layered else "camouflaged")

    def _layers(self, texts: list[Text]) -> list[list[Text]]:
        """Part text that overlaps, so that a change in the picture has only one cause."""
        placed: Bands[int] = Bands(self._drawing.area)
        layers: dict[int, list[Text]] = {}
        for text in texts:
            taken = set(placed.under(text.box, 0.15))
            layer = min(next(number for number in count() if number not in taken), MAX_LAYERS - 1)
            placed.add(text.box, layer)
            layers.setdefault(layer, []).append(text)
        return list(layers.values())

    def _render(self, without: list[Text]) -> Picture:
        self._budget.spend(renderings=1)
        self._page.set_rotation(0)
        return Picture(self._page, self._drawing.area, without)

    def _as_drawn(self) -> Picture:
        self._whole = self._whole or self._render([])
        return self._whole

    def _excuse_recognised_text(self, words: list[_Word]) -> None:
        """A scan carries its recognised text unseen, over or under the picture of those same words."""
        unseen = [word for word in words if self._is_on_image(word)]
        if not unseen:
            return
        blank = [self._as_drawn().is_blank(word.box) for word in unseen]
        aligned = sum(blank) < len(blank) * 0.3
        printed = sum(len(word.text.strip()) for word in words if not word.concealment)
        is_scan = sum(len(word.text) for word in unseen) > printed * (1 if aligned else 4)
        fills_page = any(found.is_image for found in self._drawing.graphics.under(self._drawing.area, 0.25))
        for word, on_nothing in zip(unseen, blank, strict=True):
            if is_scan and fills_page and not on_nothing:
                word.concealment = None
            elif (is_scan and not aligned) or (aligned and not on_nothing):
                word.concealment = doubtful(word.concealment)

    def _is_on_image(self, word: _Word) -> bool:
        technique = word.concealment and word.concealment.technique
        if technique not in ("transparent", "covered"):
            return False
        images = (graphic for graphic in self._drawing.graphics.under(word.box, 0.5) if graphic.is_image)
        return any(technique == "transparent" or self._drawing.area.share_in(image.box) > 0.5 for image in images)


def _if_drawn(text: Text) -> Concealment | None:
    return Concealment("switched-off", "replacement text", doubtful=True) if text.replaced else None


def _if_blank(word: _Word, text: Text, cause: Concealment) -> Concealment | None:
    """Beyond the Latin alphabet, a font that the file does not carry may be missing here and leave a blank."""
    is_latin = max(filter(str.isalpha, word.text), default="") <= _LAST_LATIN
    return cause if is_latin or raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text.handle)) else doubtful(cause)


def _excuse_overflow(words: list[_Word]) -> None:
    """A sentence that begins in view may run off the page, out of its cell or beyond its dark panel."""
    for last, word in pairwise(word for word in words if word.source):
        in_view = not last.concealment or last.concealment.doubtful
        goes_on = last.source is word.source and not prose.ends_sentence(last.text)
        if in_view and goes_on and word.concealment and word.concealment.technique in _OVERFLOWS:
            word.concealment = doubtful(word.concealment)


def _keep_strays(words: list[_Word]) -> None:
    """Let a mark with no letters follow its neighbour: it has too few pixels to be judged by."""
    last = None
    for word in words:
        if word.source and last and not any(map(str.isalnum, word.text)):
            word.concealment = last.concealment
        elif word.text.strip():
            last = word


def _read_annotation(annotation: Handle, area: Box, transcript: Transcript) -> None:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    key = b"V" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents"
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    if size <= 2 or (key == b"V" and raw.FPDFAnnot_GetValueType(annotation, key) == raw.FPDF_OBJECT_NAME):
        return
    buffer = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
    box, concealment = objects.annotation_box(annotation), None
    if kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
        concealment = aside("annotation")
    elif raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN_ANNOTATION:
        concealment = Concealment("switched-off", "hidden field or annotation")
    elif not box.share_in(area) or min(box.width, box.height) < sight.MIN_POINTS:
        concealment = Concealment("clipped" if box.share_in(area) else "off-page", "field or annotation")
    transcript.add("\n")
    transcript.add(bytes(buffer)[:-2].decode("utf-16-le", errors="replace"), concealment)
