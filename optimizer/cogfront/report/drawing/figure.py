"""A figure that can be shown in a notebook or saved."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from cogfront.report.csv_files import write_whole
from cogfront.report.drawing.shapes import MUTED, Shape, Text, text_width
from cogfront.report.drawing.svg import to_svg
from cogfront_adapter.errors import InputError

WIDTH = 900
_FOOTNOTE_SIZE = 10.5
_MOST_LINES_IN_A_FOOTNOTE = 12


@dataclass(repr=False)
class Figure:
    title: str
    caption: str = ""
    width: float = WIDTH
    height: float = 0  # grows as parts are added
    shapes: list[Shape] = field(default_factory=list)

    def add(self, *shapes: Shape) -> None:
        self.shapes += shapes

    def add_footnotes(self, notes: Iterable[str]) -> None:
        """Inside the picture, so that they stay with it."""
        for note in filter(None, notes):
            characters = int(len(note) * (self.width - 8) / text_width(note, _FOOTNOTE_SIZE))
            for line in textwrap.wrap(note, characters, max_lines=_MOST_LINES_IN_A_FOOTNOTE):
                self.add(Text(2, self.height + 11, line, _FOOTNOTE_SIZE, colour=MUTED))
                self.height += 15

    def captioned(self) -> "Figure":
        """A copy that explains itself, for a file that stands alone."""
        copy = replace(self, shapes=list(self.shapes))
        copy.add_footnotes([self.caption])
        return copy

    def svg(self) -> str:
        return to_svg(self.shapes, self.width, self.height, self.title, self.caption)

    def save(self, path: str | Path) -> None:
        """Write SVG, PDF or PNG, as the name's ending says."""
        path = Path(path)
        kind = path.suffix.lower().removeprefix(".")
        if kind == "svg":
            write_whole(path, self.svg().encode())
        elif kind in ("pdf", "png"):
            from cogfront.report.drawing.printing import to_print

            write_whole(path, to_print(self.shapes, self.width, self.height, kind))
        else:
            raise InputError(f"{path}: a figure's name must end in .svg, .pdf or .png.")

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Figure: {self.title}>"
