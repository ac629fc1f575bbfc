"""Scales, and panels that put two of them on a figure."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from cogfront.report.drawing.figure import Figure
from cogfront.report.drawing.shapes import GRID, MUTED, RULE, Lines, Text, fitted, text_width
from cogfront_proto.arrays import Floats

_TICK_SIZE = 10
_FARTHEST = 1e150  # keeps the arithmetic on a runaway score finite
_LOG_RATIO = 25
_MARGINS = 66, 16, 12, 44  # left, right, top, bottom


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    log: bool = False

    @classmethod
    def covering(cls, values: ArrayLike, *, log: bool | None = None, least_span: float = 0) -> "Scale":
        """Logarithmic by default if the values are all positive and range widely."""
        finite = np.asarray(values, float)
        finite = np.clip(finite[np.isfinite(finite)], -_FARTHEST, _FARTHEST)
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        if low > 1 / _FARTHEST and (high > _LOG_RATIO * low if log is None else log and high > 5 * low):
            margin = (high / low) ** 0.04
            return cls(low / margin, high * margin, _log_ticks(low / margin, high * margin), log=True)
        span = max(high - low, least_span, 1e-4 * max(abs(low), abs(high)))
        span, centre = span if span > 1 / _FARTHEST else 1.0, (low + high) / 2
        return cls(centre - 0.55 * span, centre + 0.55 * span, _ticks(centre - 0.55 * span, centre + 0.55 * span))

    @classmethod
    def listing(cls, labels: Sequence[str], most: int) -> "Scale":
        """For positions 0, 1, 2 and so on, of which at most `most` are labelled."""
        return cls(-0.6, len(labels) - 0.4, list(enumerate(labels))[:: math.ceil(len(labels) / most)])

    def sparse(self) -> "Scale":
        """With few enough labels for a narrow panel."""
        return replace(self, ticks=self.ticks[:: 1 + (len(self.ticks) > 3)])

    def share(self, values: ArrayLike) -> Floats:
        """How far along each value lies, from 0 to 1."""
        inside = np.clip(np.asarray(values, float), self.low, self.high)
        if self.log:
            return np.asarray(np.log(inside / self.low) / math.log(self.high / self.low))
        return np.asarray((inside - self.low) / (self.high - self.low))


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 5.6)
    values = [step * index for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return [(value, f"{value:,.7g}") for value in values]


def _log_ticks(low: float, high: float) -> list[tuple[float, str]]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for multiples in ((1, 2, 5), (1, 3), (1,)):
        values = [value for power in powers for times in multiples if low <= (value := times * 10.0**power) <= high]
        if len(values) <= 5:
            break
    return [(value, f"{value:,.6g}") for value in values[:: math.ceil(len(values) / 5)]]


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float


def grid(figure: Figure, count: int, across: int, height: float) -> Iterator[Box]:
    """Make room at the foot of a figure for `count` panels and their labels."""
    left, right, top, bottom = _MARGINS
    start, width = figure.height, figure.width / across
    figure.height += math.ceil(count / across) * (top + height + bottom)
    for index in range(count):
        row, column = divmod(index, across)
        yield Box(column * width + left, start + row * (top + height + bottom) + top, width - left - right, height)


@dataclass(frozen=True)
class Panel:
    figure: Figure
    box: Box
    x: Scale
    y: Scale

    def place(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Values as pixels, along a new last axis."""
        box = self.box
        across, down = box.left + box.width * self.x.share(x), box.top + box.height * (1 - self.y.share(y))
        return np.stack(np.broadcast_arrays(across, down), axis=-1)

    def draw_axes(self, x_label: str, y_label: str | None) -> None:
        """With no `y_label`, the panel shares that axis with its neighbour."""
        box, add = self.box, self.figure.add
        bottom, right = box.top + box.height, box.left + box.width
        across = self.place([at for at, _ in self.x.ticks], self.y.low)
        up = self.place(self.x.low, [at for at, _ in self.y.ticks])
        add(Lines([np.array([point, (right, point[1])]) for point in up], GRID))
        corner = np.array([(box.left, box.top), (box.left, bottom), (right, bottom)])
        add(Lines([corner, *(np.array([point, (point[0], bottom + 3)]) for point in across)], RULE))

        room = float(np.diff(across[:, 0]).min(initial=box.width))
        crowded = not x_label and any(text_width(label, _TICK_SIZE) > room for _, label in self.x.ticks)
        for (_, label), (x, _) in zip(self.x.ticks, across, strict=True):
            if crowded:
                add(Text(x + 3, bottom + 6, fitted(label, 48, 9), 9, "end", MUTED, upward=True))
            else:
                add(Text(x, bottom + 15, label, _TICK_SIZE, "middle", MUTED))
        if x_label:
            add(Text(box.left + box.width / 2, bottom + 31, _title(x_label, self.x, box.width + 30), anchor="middle"))
        if y_label is not None:
            labels = [fitted(label, 55, _TICK_SIZE) for _, label in self.y.ticks]
            for label, (_, y) in zip(labels, up, strict=True):
                add(Text(box.left - 5, y + 3.5, label, _TICK_SIZE, "end", MUTED))
            x = box.left - 11 - min(max((text_width(label, _TICK_SIZE) for label in labels), default=0), 45)
            title = _title(y_label, self.y, box.height + 30)
            add(Text(x, box.top + box.height / 2, title, anchor="middle", upward=True))


def _title(label: str, scale: Scale, room: float) -> str:
    return fitted(label, room - 35 * scale.log) + " (log)" * scale.log
