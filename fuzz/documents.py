"""Fuzzes the document readers, the markup reader and the search for hidden passages.

    uv pip install atheris
    python -m fuzz.documents -max_total_time=300 -timeout=20

Random bytes never get past a ZIP's checksums, so an input is read as a list of edits to a real document's XML.
Only `UninspectableError` may come out.
"""

import contextlib
import io
import sys
import zipfile
from copy import deepcopy

import atheris
from lxml import etree

with atheris.instrument_imports(include=["hookwright.detect.hidden"]):
    from hookwright.detect import hidden
    from hookwright.detect.hidden import excision, office, pdf  # noqa: F401 - loaded now, to be instrumented
    from hookwright.detect.hidden.markup import page  # noqa: F401

from hookwright.model.finding import UninspectableError
from tests.detect.hidden import test_markup, test_pdf, test_slides, test_word, test_workbook
from tests.support import documents

VALUES = [
    "",
    "0",
    "1",
    "-1",
    "nan",
    "inf",
    "1e308",
    "1e-320",
    "9" * 400,
    "²",
    "٣",
    "50%",
    "2pt",
    "FFFFFF",
    "A1:ZZ9",
    "é",
]
CSS = ["rgb(", "hsl(", "oklab(", "color(", "1e999", "none", "%", " ", ")", "/", ";", "\\", "[", "@media", "transform:"]


def parts_of(data):
    """Return the parts that the readers look at, parsed."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
        parts = {name: etree.fromstring(archive.read(name)) for name in names if "WithEffects" not in name}
    if "word/styles.xml" in parts:
        del parts["word/styles.xml"][12:]
        del parts["word/styles.xml"][1]
    return {name: root for name, root in parts.items() if "slideLayout" not in name or "Layout2." in name}


def worksheet(sheet):
    test_workbook.add_table(sheet)
    test_workbook.filter_out(sheet)
    sheet.merge_cells("D1:E2")
    sheet.conditional_formatting.add("B1:B9", test_workbook.FormulaRule(["TRUE"], fill=test_workbook.NAVY))
    sheet.oddFooter.center.text, sheet.oddFooter.center.size = documents.SENTENCE, 9


def seeds():
    white = test_word.run(test_word.WHITE + test_word.DARK + '<w:sz w:val="20"/>')
    yield test_word.with_body(test_word.shape(white, fill=test_word.NAVY) + test_word.table(white))
    yield test_workbook.with_cell(worksheet, font=test_workbook.WHITE, fill=test_workbook.NAVY, number_format="[Red]@")
    for case in ("moved with its group", "white cell", "tint", "default shape", "under a clear shape"):
        yield documents.powerpoint_file(test_slides.CASES[case][0])


OFFICE = [parts_of(seed) for seed in seeds()]
PDFS = [documents.pdf_file(change, pageCompression=0) for change, _ in test_pdf.CASES.values()]
HIDING = hidden.inspect(documents.vanishing_word_file(), "")


def edit(root, source):
    elements = list(root.iter())
    element, other = (source.PickValueInList(elements) for _ in range(2))
    value = source.PickValueInList(VALUES + [text for found in elements[:200] for text in found.attrib.values()])
    match source.ConsumeIntInRange(0, 5):
        case 0 if element is not root:
            element.getparent().remove(element)
        case 1:
            element.append(deepcopy(other))
        case 2:
            element.tag = other.tag
        case 3:
            element.text = value
        case _ if element.attrib:
            element.set(source.PickValueInList(element.keys()), source.PickValueInList([value, *VALUES]))


def edited_office_file(source):
    parts = dict(source.PickValueInList(OFFICE))
    for _ in range(source.ConsumeIntInRange(1, 12)):
        name = source.PickValueInList(list(parts))
        parts[name] = deepcopy(parts[name])
        edit(parts[name], source)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, root in parts.items():
            archive.writestr(name, etree.tostring(root))
    return buffer.getvalue()


def edited_pdf(source):
    words = source.PickValueInList(PDFS).split(b" ")
    for _ in range(source.ConsumeIntInRange(1, 8)):
        choices = [source.ConsumeBytes(3), source.PickValueInList(words), b"0", b"-9", b"99999999999", b".00001"]
        words[source.ConsumeIntInRange(0, len(words) - 1)] = source.PickValueInList(choices)
    return b" ".join(words)


def text_of(source, pieces):
    chosen = (source.PickValueInList([*pieces, source.ConsumeUnicode(2)]) for _ in range(source.remaining_bytes() // 4))
    return "".join(chosen)


def run(data):
    source = atheris.FuzzedDataProvider(data)
    with contextlib.suppress(UninspectableError):
        match source.ConsumeIntInRange(0, 5):
            case 0:
                hidden.inspect(edited_pdf(source), "a.pdf")
            case 1:
                hidden.visible_text(text_of(source, [*test_markup.PIECES, *CSS, '<p style="color:', '">text']))
            case 2:
                excision.locate(text_of(source, [*documents.SENTENCE.split(), *CSS, "\\U000", "&#"]), [HIDING])
            case _:
                hidden.inspect(edited_office_file(source), "")


if __name__ == "__main__":
    atheris.Setup([*sys.argv, "-len_control=0", "-max_len=256"], run)
    atheris.Fuzz()
