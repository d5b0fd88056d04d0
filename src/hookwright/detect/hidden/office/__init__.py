"""Word, Excel and PowerPoint files: Office Open XML."""

from __future__ import annotations

from hookwright.detect.hidden.document import Document
from hookwright.detect.hidden.office import slides, word, workbook
from hookwright.detect.hidden.office.elements import name_of
from hookwright.detect.hidden.office.package import Package
from hookwright.detect.hidden.transcript import Transcript, aside
from hookwright.model.finding import UninspectableError

_READERS = {"document": word.read, "workbook": workbook.read, "presentation": slides.read}


def read(data: bytes) -> Document:
    package = Package(data)
    main = package.related("", "officeDocument")
    root = package.xml(main)
    if root is None or name_of(root) not in _READERS:
        raise UninspectableError("the archive holds no Word, Excel or PowerPoint document that can be read")
    transcript = Transcript()
    _READERS[name_of(root)](package, main, transcript)
    transcript.place = "Properties"
    for kind in ("core-properties", "custom-properties"):
        if (properties := package.xml(package.related("", kind))) is not None:
            for value in properties.itertext():
                transcript.add(f"{value!s}\n\n", aside("file property"))
    return transcript.finish()
