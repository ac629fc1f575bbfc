"""Shapes as PDF or PNG, by Matplotlib, which brings a font to embed."""

import io
import warnings
from collections.abc import Sequence
from typing import Literal

import matplotlib.style
from matplotlib import figure, lines, text
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from cogfront.report.drawing.shapes import OUTLINES, Lines, Shape, Text
from cogfront_adapter.names import printable

_ALIGNMENTS: dict[str, Literal["left", "center", "right"]] = {"start": "left", "middle": "center", "end": "right"}
_PNG_DOTS_PER_POINT = 2


def to_print(shapes: Sequence[Shape], width: float, height: float, kind: str) -> bytes:
    """One pixel becomes one point. A notebook's own Matplotlib settings play no part."""
    content = io.BytesIO()
    # Journals refuse Type 3 fonts, which are the default.
    with matplotlib.style.context(["default", {"pdf.fonttype": 42}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        page = figure.Figure(figsize=(width / 72, height / 72))
        from_top_left = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + page.transFigure
        for shape in shapes:
            artist = _artist(shape)
            artist.set(transform=from_top_left, zorder=1)
            page.add_artist(artist)
        undated = {"CreationDate": None} if kind == "pdf" else {}
        page.savefig(content, format=kind, dpi=72 * _PNG_DOTS_PER_POINT, metadata=undated)
    return content.getvalue()


def _artist(shape: Shape) -> Artist:
    if isinstance(shape, Text):
        return text.Text(
            shape.x,
            shape.y,
            printable(shape.text),
            color=shape.colour,
            fontsize=0.92 * shape.size,  # DejaVu Sans is wider than Helvetica
            fontweight="bold" if shape.bold else "normal",
            horizontalalignment=_ALIGNMENTS[shape.anchor],
            rotation=90 * shape.upward,
            rotation_mode="anchor",
            parse_math=False,
        )
    if isinstance(shape, Lines):
        style = "--" if shape.dashed else "-"
        return LineCollection(
            shape.paths, colors=shape.colour, linewidths=shape.width, linestyles=style, alpha=shape.opacity
        )
    corners = [(x, -y) for x, y in OUTLINES[shape.outline]]
    return lines.Line2D(
        shape.points[:, 0],
        shape.points[:, 1],
        linestyle="",
        marker=Path([*corners, corners[0]], closed=True) if corners else "o",
        markersize=2 * shape.radius * max((abs(at) for corner in corners for at in corner), default=1),
        color=shape.colour,
        markerfacecolor=shape.colour if shape.filled else "none",
        markeredgewidth=0 if shape.filled else 1,
        alpha=shape.opacity,
    )
