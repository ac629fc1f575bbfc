"""How theories are told apart."""

from typing import NamedTuple

import numpy as np

from cogfront.report.drawing.figure import Figure
from cogfront.report.drawing.shapes import OUTLINES, Marks, Tags, Text, fitted, text_width
from cogfront.report.findings import Findings, TheoryFindings
from cogfront_proto.arrays import Floats, Integers

# Okabe & Ito's colours for colour-blind readers, without the yellow, which is faint on white. Seven colours and five
# outlines give 35 different pairs.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000")


class Style(NamedTuple):
    position: int  # in the study

    @classmethod
    def of(cls, findings: Findings, theory: TheoryFindings) -> "Style":
        return cls(list(findings.study.theories).index(theory.name))

    @property
    def colour(self) -> str:
        return COLOURS[self.position % len(COLOURS)]

    @property
    def tags(self) -> Tags:
        return {"theory": str(self.position)}

    def marks(
        self, points: Floats, radius: float, members: Integers | None = None, *, filled: bool = True, opacity: float = 1
    ) -> Marks:
        """`members` says which member of the front each point is, so that a reader can choose it."""
        tags = self.tags | ({} if members is None else {"members": " ".join(map(str, members.tolist()))})
        outline = list(OUTLINES)[self.position % len(OUTLINES)]
        return Marks(points, self.colour, outline, radius, filled, opacity, tags)


def theory_label(theory: TheoryFindings, width: float) -> str:
    return fitted(theory.name, width, 12) + theory.label.removeprefix(theory.name)


def add_legend(figure: Figure, findings: Findings) -> None:
    x, figure.height = 4.0, figure.height + 22
    for theory in findings.scored:
        style, label = Style.of(findings, theory), theory_label(theory, 240)
        if x + (width := 30 + text_width(label, 12)) > figure.width:
            x, figure.height = 4, figure.height + 19
        y = figure.height - 10
        figure.add(style.marks(np.array([[x + 5, y - 4]]), 4.5), Text(x + 15, y, label, 12, tags=style.tags))
        x += width
