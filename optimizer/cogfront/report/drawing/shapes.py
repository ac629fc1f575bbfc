"""All that a figure is made of. Lengths are in pixels, from the top left corner."""

import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from cogfront_proto.arrays import Floats

INK, MUTED, RULE, GRID = "#1c2430", "#586272", "#a9b1bd", "#e9ecf0"

# Corners about the centre, for a radius of 1. A circle has none.
OUTLINES: dict[str, list[tuple[float, float]]] = {
    "circle": [],
    "square": [(-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)],
    "triangle": [(0, -1.25), (1.15, 0.85), (-1.15, 0.85)],
    "diamond": [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)],
    "wedge": [(0, 1.25), (1.15, -0.85), (-1.15, -0.85)],
}

Anchor = Literal["start", "middle", "end"]
Tags = dict[str, str]  # `data-` attributes, by which the page's script finds a shape


@dataclass
class Text:
    x: float
    y: float  # of the baseline
    text: str
    size: float = 11
    anchor: Anchor = "start"
    colour: str = INK
    bold: bool = False
    upward: bool = False
    tags: Tags = field(default_factory=dict)


@dataclass
class Lines:
    paths: list[Floats]  # each is points x 2
    colour: str
    width: float = 1
    opacity: float = 1
    dashed: bool = False
    tags: Tags = field(default_factory=dict)


@dataclass
class Marks:
    points: Floats  # points x 2
    colour: str
    outline: str = "circle"
    radius: float = 3
    filled: bool = True
    opacity: float = 1
    tags: Tags = field(default_factory=dict)


Shape = Text | Lines | Marks


def text_width(text: str, size: float = 11) -> float:
    """An estimate on the wide side, since the reader's fonts are unknown."""
    wide = sum(c.isupper() * 0.2 + (unicodedata.east_asian_width(c) in "WF") * 0.7 for c in text)
    return 0.6 * size * (len(text) + wide)


def fitted(text: str, width: float, size: float = 11) -> str:
    """Shortened in the middle, because similar names tend to differ at one end."""
    if (full := text_width(text, size)) <= width:
        return text
    kept = max(int(len(text) * width / full) - 1, 2)
    return f"{text[: (kept + 1) // 2]}…{text[len(text) - kept // 2 :]}"
