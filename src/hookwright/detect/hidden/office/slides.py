"""PowerPoint presentations: each slide with its notes, then the text of the layouts and masters in use."""

from __future__ import annotations

from collections.abc import Sequence

from hookwright.detect.hidden.box import Box
from hookwright.detect.hidden.office import shape_text
from hookwright.detect.hidden.office.elements import EMU, Element, child, children, descendants, flag, number, reference
from hookwright.detect.hidden.office.geometry import text_boxes
from hookwright.detect.hidden.office.package import Package
from hookwright.detect.hidden.office.shape_text import Run
from hookwright.detect.hidden.office.slide_shapes import Shape, Slide, placeholder
from hookwright.detect.hidden.office.theme import CLEAR, Paint
from hookwright.detect.hidden.sight import Colour
from hookwright.detect.hidden.transcript import Concealment, Transcript, doubtful, surest
from hookwright.model.finding import UninspectableError

MAX_SLIDES = 5000
MAX_COMPARISONS = 5_000_000
"""Paragraphs times the shapes on their slides."""
MAX_PAPERS = 16
MAX_COVERS = 16
COVERED_SHARE = 0.9

_ENDLESS = Box(-1e30, -1e30, 1e30, 1e30)


def read(package: Package, part: str, transcript: Transcript) -> None:
    root = package.required(part)
    size = child(root, "sldSz")
    area = Box(0, 0, number(size, "cx", default=720 * EMU) / EMU, number(size, "cy", default=540 * EMU) / EMU)
    reader = _Reader(package, child(root, "defaultTextStyle"), transcript)
    parts = dict.fromkeys(package.target(part, reference(entry)) for entry in children(child(root, "sldIdLst")))
    if len(parts) > MAX_SLIDES:
        raise UninspectableError(f"the presentation has more than {MAX_SLIDES:,} slides")
    templates: dict[str, None] = {}
    for position, name in enumerate(parts, 1):
        slide = Slide(package, name)
        templates |= dict.fromkeys(slide.parts[1:])
        transcript.place = f"Slide {position}"
        skipped = None if flag(slide.root, "show", default=True) else Concealment("switched-off", "hidden slide")
        reader.read(slide, area, skipped)
        transcript.place = f"Notes of slide {position}"
        if notes := package.related(name, "notesSlide"):
            reader.read(Slide(package, notes), _ENDLESS, skipped)
    transcript.place = "Slide master"
    for name in templates:
        # Templates keep their guidance and credits beside the slide.
        reader.read(Slide(package, name), area, None, is_template=True)


class _Reader:
    def __init__(self, package: Package, default_style: Element | None, transcript: Transcript) -> None:
        self._package, self._default_style, self._transcript = package, default_style, transcript
        self._comparisons = 0

    def read(self, slide: Slide, area: Box, whole: Concealment | None, *, is_template: bool = False) -> None:
        scenery = slide.scenery()
        shapes = [*scenery, *slide.shapes()]
        self._spend(len(shapes) * 20)
        for index in sorted(range(len(scenery), len(shapes)), key=lambda index: _reading_order(shapes[index])):
            shape = shapes[index]
            if is_template and placeholder(shape.element) is not None:
                continue
            self._spend(len(shapes) * sum(1 for _ in descendants(shape.element, "p")))
            outer = whole or (Concealment("switched-off", "hidden shape") if shape.hidden else None)
            if next(descendants(shape.element, "t"), None) is not None:
                for text, concealment in self._texts(slide, _Stage(slide, shapes, index, area), shape):
                    concealment = surest(outer, concealment)
                    self._transcript.add(text, doubtful(concealment) if is_template else concealment)
            self._read_linked(slide, shape, outer)
            shape_text.add_description(shape.element, self._transcript)
        self._transcript.add("\n")

    def _spend(self, comparisons: int) -> None:
        self._comparisons += comparisons
        if self._comparisons > MAX_COMPARISONS:
            raise UninspectableError("the presentation has too many shapes")

    def _read_linked(self, slide: Slide, shape: Shape, concealment: Concealment | None) -> None:
        """Take in the words of a chart or a SmartArt diagram, whose own formatting is not judged."""
        for link in descendants(shape.element, "chart", "relIds"):
            part = self._package.target(slide.parts[0], reference(link) or reference(link, "dm"))
            for paragraph in descendants(self._package.xml(part), "p"):
                self._spend(20)
                words = "".join(found.text or "" for found in descendants(paragraph, "t"))
                self._transcript.add(f"{words}\n" if words else "", concealment)

    def _texts(self, slide: Slide, stage: _Stage, shape: Shape) -> list[tuple[str, Concealment | None]]:
        table = next(descendants(shape.element, "tbl"), None)
        if table is not None:
            return self._table_texts(slide, stage, shape, table)
        styles = [*slide.list_styles(shape), self._default_style]
        ink = shape_text.style_ink(shape.element, slide.theme)
        paragraphs = list(shape_text.paragraphs(child(shape.element, "txBody"), slide.theme, styles, ink=ink))
        boxes: Sequence[Box | None] = [shape.box] * len(paragraphs)
        if shape.box and not shape.turned:
            boxes = text_boxes(shape.box, paragraphs, [child(found, "txBody", "bodyPr") for found in shape.lineage])
        texts: list[tuple[str, Concealment | None]] = []
        for paragraph, box in zip(paragraphs, boxes, strict=True):
            placed, papers = stage.placement(box), stage.papers(box, shape.fill)
            texts += [(run.text, surest(placed, _on_any(run, papers))) for run in paragraph.runs]
            texts.append(("\n", None))
        return texts

    def _table_texts(
        self, slide: Slide, stage: _Stage, shape: Shape, table: Element
    ) -> list[tuple[str, Concealment | None]]:
        # PowerPoint knows its table styles by id and need not write them out, so their colours are unknown.
        styled = child(table, "tblPr", "tableStyleId") is not None
        placed = stage.placement(shape.box)
        texts: list[tuple[str, Concealment | None]] = []
        for row in children(table, "tr"):
            for cell in children(row, "tc"):
                fill = slide.theme.fill(child(cell, "tcPr"))
                papers = stage.papers(shape.box, fill or CLEAR)
                papers += [None] if styled and fill is None else []
                merged = Concealment("covered", "merged cell") if flag(cell, "hMerge") or flag(cell, "vMerge") else None
                body, ink = child(cell, "txBody"), Paint(None) if styled else None
                for paragraph in shape_text.paragraphs(body, slide.theme, [self._default_style], ink=ink):
                    texts += [(run.text, surest(placed, merged, _on_any(run, papers))) for run in paragraph.runs]
                    texts.append((" ", None))
                texts.append(("\t", None))
            texts.append(("\n", None))
        return texts


class _Stage:
    """What lies behind one shape and in front of it."""

    def __init__(self, slide: Slide, shapes: list[Shape], index: int, area: Box) -> None:
        self._shape, self._area, self._background = shapes[index], area, slide.background()
        self._behind = [shape for shape in shapes[:index] if shape.fill.opacity and not shape.hidden]
        self._covers = [shape for shape in shapes[index + 1 :] if shape.solid and not shape.hidden]

    def placement(self, text: Box | None) -> Concealment | None:
        """Judge text by where it lies. An animation may bring it into view, or take its cover away."""
        own = self._shape.box
        if text is None or own is None:
            return None
        found = None
        if not text.share_in(self._area):
            # Text that merely overflows its box may be shrunk to fit.
            near = own.share_in(self._area) > 0.2 and text.top < self._area.bottom * 1.5
            found = Concealment("off-page", doubtful=near)
        elif not own.share_in(self._area):
            found = Concealment("off-page", doubtful=text.share_in(self._area) > 0.5)
        else:
            found = self._cover(text & self._area, own)
        return doubtful(found) if self._shape.animated else found

    def _cover(self, text: Box, own: Box) -> Concealment | None:
        covers = [(shape.solid, shape.animated) for shape in self._covers if shape.solid and text.share_in(shape.solid)]
        if not covers:
            return None
        solids = [solid for solid, _ in covers]
        share = max(text.share_under(solids[:MAX_COVERS]), *map(text.share_in, solids), *map(own.share_in, solids))
        if share < 0.6:
            return None
        return Concealment("covered", doubtful=share < COVERED_SHARE or all(animated for _, animated in covers))

    def papers(self, text: Box | None, fill: Paint) -> list[Colour | None]:
        """Return the colours that may be behind the text, the likeliest first."""
        papers = [self._background]
        for shape in self._behind:
            share = text.share_in(shape.box) if text and shape.box else 0.5
            if share >= COVERED_SHARE and shape.solid:
                papers = [shape.fill.over(papers[0])]
            elif share > 0.1:
                papers.insert(0 if share >= 0.5 else 1, shape.fill.over(papers[0]))
                del papers[MAX_PAPERS:]
        return [fill.over(paper) for paper in papers]


def _on_any(run: Run, papers: list[Colour | None]) -> Concealment | None:
    verdicts = [run.illegibility(paper) for paper in papers]
    return verdicts[0] if all(verdicts) else doubtful(verdicts[0])


def _reading_order(shape: Shape) -> tuple[bool, float, float]:
    """The title, then from top to bottom in bands of a quarter inch, then from left to right."""
    mark = placeholder(shape.element)
    is_title = mark is not None and mark.get("type") in ("title", "ctrTitle")
    return (not is_title, shape.box.top // 18, shape.box.left) if shape.box else (not is_title, 0, 0)
