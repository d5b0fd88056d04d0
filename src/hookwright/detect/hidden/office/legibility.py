"""Whether a run of text can be read, once its format has resolved its size and colours."""

from __future__ import annotations

from hookwright.detect.hidden import sight
from hookwright.detect.hidden.office.theme import Paint
from hookwright.detect.hidden.sight import Colour
from hookwright.detect.hidden.transcript import Concealment


def illegibility(points: float, ink: Paint, paper: Colour | None, *, outlined: bool = False) -> Concealment | None:
    if points < sight.MIN_POINTS:
        return Concealment("tiny")
    if outlined:
        return None
    if ink.opacity < sight.MIN_OPACITY:
        return Concealment("transparent")
    return Concealment("camouflaged") if sight.indistinct(ink.over(paper), paper) else None
