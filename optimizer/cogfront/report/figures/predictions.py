"""One member's predictions against the human data."""

import math
from typing import NamedTuple

import numpy as np

from cogfront.report.drawing.axes import Box, Panel, Scale
from cogfront.report.drawing.figure import WIDTH, Figure
from cogfront.report.drawing.shapes import INK, MUTED, RULE, Lines, Marks, Text, fitted
from cogfront.report.predictions import DataSet, Predictions
from cogfront.report.tables.table import number_text
from cogfront_proto.arrays import Floats, Integers

PANEL_WIDTH, PANEL_HEIGHT = WIDTH / 2, 232
MOST_PANELS = 72
CAPTION = (
    "Left: row by row, with the human data as open circles (± one standard error, where known) and the model in "
    "colour. Right: the same predictions against the data. r² is the squared correlation. It and the RMSE come from "
    "the mean predictions on all the rows, with no penalty for failed runs and no correction for sampling noise."
)

_MOST_CELLS = 3000  # over all the panels
_MOST_CELLS_IN_A_PANEL = 400
_SIDE = 132


class Shown(NamedTuple):
    """The part of a data set that is drawn."""

    data: DataSet
    cells: Integers
    labels: list[str]

    @property
    def slots(self) -> Integers:
        return self.data.slots[self.cells]

    @property
    def reach(self) -> Floats:
        """The lowest and highest of the data, with their error bars."""
        human, errors = self.data.human[self.cells], np.nan_to_num(self.data.errors[self.cells])
        return np.array([(human - errors).min(), (human + errors).max()])


def shown_parts(predictions: Predictions, most_cells: int = _MOST_CELLS_IN_A_PANEL) -> list[Shown]:
    data_sets = predictions.data_sets[:MOST_PANELS]
    samples = [predictions.sample(data, min(most_cells, _MOST_CELLS // len(data_sets))) for data in data_sets]
    return [
        Shown(data, cells, data.labels(predictions.study, cells))
        for data, cells in zip(data_sets, samples, strict=True)
    ]


def prediction_figure(predictions: Predictions, vector: Floats, subject: str, colour: str) -> Figure:
    parts = [part for part in shown_parts(predictions) if not np.isnan(vector[part.data.slots]).all()]
    figure = Figure(f"Predictions of {subject}", CAPTION, height=26 + math.ceil(len(parts) / 2) * PANEL_HEIGHT)
    figure.add(Text(4, 15, fitted(subject, figure.width - 60, 13), 13, colour=colour, bold=True))
    for index, part in enumerate(parts):
        r_squared, rmse, inverse = map(float, part.data.agreement(vector))
        fit = f"r² = {number_text(r_squared, 3)}{' (r < 0)' * int(inverse)}, RMSE = {number_text(rmse, 3)}"
        scale = Scale.covering([*part.reach, *vector[part.slots]], log=False)
        corner = index % 2 * PANEL_WIDTH, 26 + index // 2 * PANEL_HEIGHT
        draw_panel(figure, corner, part, scale, vector[part.slots], fit, colour)
    if (total := len(predictions.data_sets)) > MOST_PANELS:
        figure.add_footnotes([f"Drawn from the first {MOST_PANELS} of {total} data sets."])
    return figure


def draw_panel(
    figure: Figure, corner: tuple[float, float], part: Shown, scale: Scale, predicted: Floats, fit: str, colour: str
) -> None:
    """The page draws this once for each scale. Its script then moves the shapes tagged `predicted` up and down."""
    (left, top), data, count = corner, part.data, len(part.cells)
    human, errors, positions = data.human[part.cells], data.errors[part.cells], np.arange(count)
    figure.add(Text(left + 4, top + 14, fitted(data.title, PANEL_WIDTH - 40, 12), 12, bold=True))
    sample = f"a sample: {count} of {len(data.rows):,} rows" * (count < len(data.rows))
    figure.add(Text(left + 4, top + 30, fit, colour=MUTED, tags={"fit": ""}))
    figure.add(Text(left + PANEL_WIDTH - 12, top + 30, sample, 10, "end", MUTED))

    rows = Scale.listing(part.labels, 22 if count <= 22 else 8)
    by_row = Panel(figure, Box(left + 58, top + 42, 226, _SIDE), rows, scale)
    against = Panel(figure, Box(left + 302, top + 42, _SIDE, _SIDE), scale.sparse(), scale)
    by_row.draw_axes("", data.measure)
    against.draw_axes("human", None)

    slope = -_SIDE / (scale.high - scale.low)
    tags = {"predicted": f"{top + 42 + _SIDE - slope * scale.low!r} {slope!r}"}  # the pixel for 0, and for each 1 more
    radius, known, has_error = 2.6 if count <= 40 else 1.4, np.isfinite(predicted), errors > 0
    bars = by_row.place(positions[:, None], human[:, None] + errors[:, None] * (-1, 1))
    figure.add(
        Lines(list(bars[has_error]), MUTED),
        Lines([by_row.place(positions, predicted)[known]], colour, 1.2, 0.6 if count <= 40 else 0.3, tags=tags),
        Marks(by_row.place(positions, predicted)[known], colour, radius=radius, tags=tags),
        Marks(
            by_row.place(positions, human), INK, radius=radius + 0.6, filled=False, opacity=1 if count <= 40 else 0.6
        ),
        Lines([against.place([scale.low, scale.high], [scale.low, scale.high])], RULE, dashed=True),
        Marks(against.place(human, predicted)[known], colour, radius=radius, opacity=0.85, tags=tags),
    )
