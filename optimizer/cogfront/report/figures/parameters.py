"""How a theory's parameters change along its front."""

import numpy as np

from cogfront.report.drawing.axes import Panel, Scale, grid
from cogfront.report.drawing.figure import Figure
from cogfront.report.drawing.shapes import INK, Marks, Text, fitted
from cogfront.report.figures.style import Style
from cogfront.report.findings import Findings, TheoryFindings
from cogfront.report.tables.table import value_text
from cogfront.study.space import Gene
from cogfront_proto.arrays import Floats

_MOST_POINTS = 14_000  # over all the theories' figures
_MOST_PANELS = 240
_MOST_LABELS = 8


def parameter_figure(findings: Findings, theory: TheoryFindings) -> Figure | None:
    """None if there is nothing that changes."""
    assert theory.plan
    space, front, style = theory.plan.space, theory.front, Style.of(findings, theory)
    owners = [gene for gene in space.genes for _ in gene.columns]
    free = [column for column, gene in enumerate(owners) if not gene.fixed]
    along = next((k for k in findings.study.front_columns if front.scores[:, k].min() < front.scores[:, k].max()), None)
    if along is None or not free:
        return None
    criterion, theories = findings.study.criteria[along].name, len(findings.scored)
    figure = Figure(
        f"Parameters along the front of {theory.name}",
        f"Each free parameter, over the range searched, against the member's score on {criterion}. The ring is the "
        "compromise.",
        height=22,
    )
    figure.add(style.marks(np.array([[9, 10]]), 4.5), Text(19, 14, fitted(theory.name, 800, 12), 12))
    shown = free[: max(4, _MOST_PANELS // theories // 4 * 4)]
    members = theory.spanning(max(_MOST_POINTS // (theories * len(shown)), 8))
    x = Scale.covering(front.scores[:, along]).sparse()
    boxes = grid(figure, len(shown), 3, 140) if len(shown) in (1, 2, 3, 5, 6) else grid(figure, len(shown), 4, 105)
    for column, box in zip(shown, boxes, strict=True):
        y, values = parameter_axis(owners[column], front.genotypes[:, column])
        panel = Panel(figure, box, x, y)
        panel.draw_axes(criterion, space.columns[column])
        points = panel.place(front.scores[:, along], values)
        figure.add(style.marks(points[members], 1.8 if len(members) > 60 else 2.6, members, opacity=0.75))
        figure.add(Marks(points[[theory.compromise]], INK, radius=5, filled=False))
    if len(shown) < len(free):
        figure.add_footnotes([f"The first {len(shown)} of {len(free)} free parameters. front.csv has them all."])
    if len(members) < len(front):
        figure.add_footnotes([f"A sample: {len(members)} of {len(front)} members, chosen to span the front."])
    return figure


def parameter_axis(gene: Gene, values: Floats) -> tuple[Scale, Floats]:
    if gene.choices:
        labels = [value_text(gene.shown(choice)) for choice in gene.choices]
        return Scale.listing(labels, _MOST_LABELS), np.abs(values[:, None] - gene.choices).argmin(axis=1).astype(float)
    return Scale.covering([0, 1] if gene.simplex else [gene.low, gene.high], log=gene.log), values
