"""PDF files. A page is rendered only if the drawing state of some text leaves doubt that it shows."""

from __future__ import annotations

import threading
from contextlib import suppress

import pypdfium2 as pdfium

from hookwright.detect.hidden.document import Document
from hookwright.detect.hidden.pdf.page import Budget, read_page
from hookwright.detect.hidden.transcript import Transcript, aside
from hookwright.model.finding import UninspectableError

MAX_PAGES = 2000

_ENCRYPTED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_PDFIUM = threading.Lock()
"""PDFium must not be entered by two threads, even for different files."""


def read(data: bytes) -> Document:
    transcript = Transcript()
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(data) as document:
                _read_pages(document, transcript)
        except pdfium.PdfiumError as error:
            cause = "encrypted" if error.err_code in _ENCRYPTED else "damaged"
            raise UninspectableError(f"the PDF is {cause}") from None
    return transcript.finish()


def _read_pages(document: pdfium.PdfDocument, transcript: Transcript) -> None:
    if len(document) > MAX_PAGES:
        raise UninspectableError(f"the PDF has more than {MAX_PAGES:,} pages")
    budget = Budget()
    for index in range(len(document)):
        transcript.place = f"Page {index + 1}"
        page = document[index]
        try:
            read_page(page, transcript, budget)
        finally:
            page.close()
        transcript.add("\n\n")
    transcript.place = "Properties"
    with suppress(UnicodeError):
        for name in ("Title", "Author", "Subject", "Keywords"):
            transcript.add(f"{document.get_metadata_value(name)}\n\n", aside("file property"))
