"""Figures of many fits' parameters and scores."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cogfront.report.drawing.axes import Panel, Scale, grid
from cogfront.report.drawing.figure import Figure
from cogfront.report.drawing.shapes import INK, RULE, Lines
from cogfront.report.figures.parameters import parameter_axis
from cogfront.report.figures.style import Style
from cogfront.study.space import Gene, Space
from cogfront_proto.arrays import Floats

_MOST_PANELS = 60


class Estimates(NamedTuple):
    """One parameter in many fits, as genotypes hold it."""

    theory: str
    column: str
    gene: Gene
    true: list[float]  # if known
    fitted: list[float]


def free_columns(space: Space) -> Iterator[tuple[int, str, Gene]]:
    genes = (gene for gene in space.genes for _ in gene.columns)
    return ((index, space.columns[index], gene) for index, gene in enumerate(genes) if not gene.fixed)


def recovery_figure(theories: Sequence[str], estimates: Sequence[Estimates]) -> Figure:
    figure = Figure("Recovered against true parameters", "A mark for each data set. On the line, recovery is exact.")
    shown = estimates[:_MOST_PANELS]
    for one, box in zip(shown, grid(figure, len(shown), 4, 140), strict=True):
        scale, fitted = parameter_axis(one.gene, np.array(one.fitted))
        panel = Panel(figure, box, scale, scale)
        panel.draw_axes(f"true {one.column}", f"fitted by {one.theory}")
        figure.add(Lines([panel.place([scale.low, scale.high], [scale.low, scale.high])], RULE, dashed=True))
        points = panel.place(parameter_axis(one.gene, np.array(one.true))[1], fitted)
        figure.add(Style(theories.index(one.theory)).marks(points, 2.6, opacity=0.6))
    return _noting_omissions(figure, len(estimates))


def parameters_figure(theories: Sequence[str], estimates: Sequence[Estimates]) -> Figure:
    figure = Figure(
        "Parameters of each participant", "Each free parameter over its range, with the participants ranked by it."
    )
    shown = estimates[:_MOST_PANELS]
    for one, box in zip(shown, grid(figure, len(shown), 4, 110), strict=True):
        scale, values = parameter_axis(one.gene, np.sort(one.fitted))
        ranks = np.arange(len(values)) + 1
        panel = Panel(figure, box, Scale.covering([0, len(values)], log=False), scale)
        panel.draw_axes(f"rank under {one.theory}", one.column)
        figure.add(Style(theories.index(one.theory)).marks(panel.place(ranks, values), 2, opacity=0.7))
    return _noting_omissions(figure, len(estimates))


def scores_figure(title: str, caption: str, theories: Sequence[str], panels: Mapping[str, Sequence[Floats]]) -> Figure:
    """Each panel has every theory's scores side by side, with a bar at their mean."""
    figure, shown = Figure(title, caption), list(panels.items())[:_MOST_PANELS]
    across = 1 if len(theories) > 5 else 2
    for (label, scores), box in zip(shown, grid(figure, len(shown), across, 200), strict=True):
        panel = Panel(figure, box, Scale.listing(theories, 20), Scale.covering(np.concatenate(scores), log=False))
        panel.draw_axes("", label)
        for position, own in enumerate(scores):
            if len(own := own[np.isfinite(own)]):
                spread = np.linspace(-0.25, 0.25, len(own) + 2)[1:-1]
                figure.add(Style(position).marks(panel.place(position + spread, own), 2.4, opacity=0.6))
                figure.add(Lines([panel.place([position - 0.32, position + 0.32], own.mean())], INK, 1.5))
    return _noting_omissions(figure, len(panels))


def _noting_omissions(figure: Figure, panels: int) -> Figure:
    if panels > _MOST_PANELS:
        figure.add_footnotes([f"The first {_MOST_PANELS} of {panels} panels. The tables have them all."])
    return figure
