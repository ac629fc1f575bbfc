"""Shapes as SVG. Every run writes this, so it does without a plotting library and the time that one takes to load."""

from collections.abc import Sequence
from html import escape

from cogfront.report.drawing.shapes import OUTLINES, Lines, Marks, Shape, Text
from cogfront_adapter.names import printable
from cogfront_proto.arrays import Floats


def to_svg(shapes: Sequence[Shape], width: float, height: float, title: str, caption: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}" width="{width:.0f}" '
        f'height="{height:.0f}" role="img" aria-label="{_escaped(title)}" font-family="Helvetica,Arial,sans-serif" '
        f'stroke-linecap="round" stroke-linejoin="round"><desc>{_escaped(caption)}</desc>'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(map(_element, shapes))}</svg>'
    )


def _element(shape: Shape) -> str:
    tags = "".join(f' data-{name}="{_escaped(value)}"' for name, value in shape.tags.items())
    if isinstance(shape, Text):
        return _text(shape, tags)
    path, paint = _lines(shape) if isinstance(shape, Lines) else _marks(shape)
    opacity = f' opacity="{shape.opacity:g}"' * (shape.opacity < 1)
    return f'<path d="{path}" {paint}{opacity}{tags}/>' if path else ""


def _text(text: Text, tags: str) -> str:
    x, y = f"{text.x:.1f}", f"{text.y:.1f}"
    style = (
        f' text-anchor="{text.anchor}"' * (text.anchor != "start")
        + ' font-weight="bold"' * text.bold
        + f' transform="rotate(-90 {x} {y})"' * text.upward
    )
    opening = f'<text x="{x}" y="{y}" font-size="{text.size:g}" fill="{text.colour}"{style}{tags}>'
    return f"{opening}{_escaped(text.text)}</text>"


def _lines(lines: Lines) -> tuple[str, str]:
    path = "".join("M" + _each(points, "L%.1f %.1f")[1:] for points in lines.paths if len(points))
    dashes = ' stroke-dasharray="3 4"' * lines.dashed
    return path, f'fill="none" stroke="{lines.colour}" stroke-width="{lines.width:g}"{dashes}'


def _marks(marks: Marks) -> tuple[str, str]:
    """Each mark is `Mx y` at its centre, then relative moves. The page's script relies on that."""
    r, corners = marks.radius, OUTLINES[marks.outline]
    paint = f'fill="{marks.colour}"' if marks.filled else f'fill="none" stroke="{marks.colour}"'
    if corners:
        steps = [
            f"{r * (x - from_x):.2g} {r * (y - from_y):.2g}"
            for (from_x, from_y), (x, y) in zip([(0.0, 0.0), *corners], corners, strict=False)
        ]
        outline = f"m{' '.join(steps)}z"
    elif marks.filled:  # a round cap on a line of no length: the shortest way to write a dot
        outline, paint = "h.01", f'stroke="{marks.colour}" stroke-width="{2 * r:g}"'
    else:
        outline = f"m{-r:g} 0a{r:g} {r:g} 0 1 0 {2 * r:g} 0a{r:g} {r:g} 0 1 0 {-2 * r:g} 0"
    return _each(marks.points, "M%.1f %.1f" + outline), paint


def _each(points: Floats, pattern: str) -> str:
    return (pattern * len(points)) % tuple(points.ravel().tolist())


def _escaped(text: str) -> str:
    return escape(printable(text))
