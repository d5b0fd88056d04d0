"""Upright rectangles."""

from __future__ import annotations

from msgspec import Struct


class Box(Struct, frozen=True, gc=False):
    """`top` is the smaller of the two heights, whichever way the format's axis runs."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def __and__(self, other: Box) -> Box:
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Box(left, top, max(min(self.right, other.right), left), max(min(self.bottom, other.bottom), top))

    def __or__(self, other: Box) -> Box:
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def share_in(self, other: Box) -> float:
        """Return how much of this box lies in the other, from 0 to 1."""
        if self.left > other.right or self.right < other.left or self.top > other.bottom or self.bottom < other.top:
            return 0
        common, area = self & other, self.width * self.height
        return common.width * common.height / area if area > 0 else 1
