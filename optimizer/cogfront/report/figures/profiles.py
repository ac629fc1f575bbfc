"""Fronts on many criteria at once. Each criterion has a row, so that any number of names can be read."""

import numpy as np

from cogfront.report.drawing.figure import Figure
from cogfront.report.drawing.shapes import GRID, INK, MUTED, Lines, Text, fitted, text_width
from cogfront.report.figures.style import Style, add_legend, theory_label
from cogfront.report.findings import Findings, TheoryFindings
from cogfront.report.tables.table import number_text
from cogfront.report.verdict import Verdict
from cogfront_proto.arrays import Floats

_MOST_LINES = 60  # for a theory
_MOST_COLUMNS = 24
_SCALE = (
    "Each row is a criterion, running from the best score of any theory to the worst on any front, with the scores "
    "near the best spread out logarithmically."
)
_COMPROMISE = "its compromise: the member that does best with equal weights on the criteria."
_LACKING = "A theory has no mark on a criterion whose measure it does not predict."


class _Rows:
    def __init__(self, findings: Findings, verdict: Verdict, figure: Figure) -> None:
        self._figure, self._columns = figure, findings.study.front_columns
        self._names = [fitted(findings.study.criteria[column].name, 200, 12) for column in self._columns]
        self.left, self.right = max(text_width(name, 12) for name in self._names) + 80, figure.width - 66
        every = np.vstack([theory.front.scores[:, self._columns] for theory in findings.scored])
        self.notes = [_LACKING] * bool(np.isinf(every).any())
        known = np.where(np.isfinite(every), every, np.nan)
        self._best, self._units = np.fmin.reduce(known), verdict.scales[self._columns] / 2
        # Criteria on which all agree are not magnified until rounding looks like a difference.
        self._worst = np.maximum(np.fmax.reduce(known), self._best + self._units / 5)

    def add(self, pitch: float) -> Floats:
        """Label a row for each criterion at the foot of the figure. Returns their heights."""
        figure = self._figure
        heights = figure.height + 28 + pitch * np.arange(len(self._names), dtype=float)
        figure.add(Text(self.left - 12, figure.height + 12, "better", 10, "end", MUTED, bold=True))
        figure.add(Text(self.right + 12, figure.height + 12, "worse", 10, colour=MUTED, bold=True))
        for name, y, low, high in zip(self._names, heights + 4, self._best, self._worst, strict=True):
            figure.add(Text(4, y, name, 12), Text(self.left - 12, y, number_text(low), 10, "end", MUTED))
            figure.add(Text(self.right + 12, y, number_text(high), 10, colour=MUTED))
        figure.height = float(heights[-1]) + 18
        return heights

    def shares(self, theory: TheoryFindings) -> Floats:
        """Members x criteria: 0 is the best, 1 the worst, and a criterion that the theory lacks is not finite."""
        excess = (theory.front.scores[:, self._columns] - self._best) / self._units
        shares: Floats = np.log1p(excess) / np.log1p((self._worst - self._best) / self._units)
        return shares


def lines_figure(findings: Findings, verdict: Verdict) -> Figure:
    """Parallel coordinates."""
    figure = Figure(
        "The fronts",
        f"{_SCALE} A mark is a theory's best score. A thin line is one member of its front, and the thick line is "
        + _COMPROMISE,
    )
    add_legend(figure, findings)
    theories, rows = findings.scored, _Rows(findings, verdict, figure)
    heights = rows.add(pitch=max(46, 180 // len(findings.study.front_columns)))
    figure.add(Lines([np.array([(rows.left, y), (rows.right, y)]) for y in heights], GRID, 1.5))
    drawn, compromises, bests = 0, [], []
    for index, theory in enumerate(theories):
        style, shares, members = Style.of(findings, theory), rows.shares(theory), theory.spanning(_MOST_LINES)
        scored, points = np.isfinite(shares[0]), _points(rows.left + (rows.right - rows.left) * shares, heights)
        drawn += len(members)
        figure.add(Lines(_unbroken(points[members]), style.colour, 0.7, 0.25, tags=style.tags))
        compromises.append(Lines(_unbroken(points[[theory.compromise]]), style.colour, 2, tags=style.tags))
        leaders = shares.argmin(axis=0)[scored]
        # Theories are offset a little, or tied marks would hide one another.
        offset = np.array([0, (index - (len(theories) - 1) / 2) * min(4, 20 / len(theories))])
        bests.append(style.marks(points[leaders, scored] + offset, 4.5, leaders))
    figure.add(*compromises, *bests)
    total = sum(len(theory.front) for theory in theories)
    sample = f"The thin lines are a sample: {drawn:,} of {total:,} members, chosen to span each front."
    figure.add_footnotes([*rows.notes, sample * (drawn < total)])
    return figure


def ranges_figure(findings: Findings, verdict: Verdict) -> Figure:
    """A column for each theory, where lines would be a tangle."""
    figure = Figure(
        "The fronts",
        f"{_SCALE} That scale is repeated for each theory. The bar covers its front, from the mark at its best score, "
        f"which is filled if it is the best of any theory or ties for that. The tick is {_COMPROMISE}",
    )
    theories, rows = findings.scored, _Rows(findings, verdict, figure)
    names = [findings.study.criteria[column].name for column in findings.study.front_columns]
    width = (rows.right - rows.left + 10) / min(len(theories), _MOST_COLUMNS)
    for start in range(0, len(theories), _MOST_COLUMNS):
        group = theories[start : start + _MOST_COLUMNS]
        labels = [theory_label(theory, 150) for theory in group]
        longest = max(map(text_width, labels))
        upward = longest > width - 6
        figure.height += longest if upward else 4
        heights = rows.add(pitch=17)
        for index, (theory, label) in enumerate(zip(group, labels, strict=True)):
            style, shares, left = Style.of(findings, theory), rows.shares(theory), rows.left + index * width
            figure.add(Text(left + (4 if upward else -4), heights[0] - 15, label, upward=upward, tags=style.tags))
            figure.add(Lines([np.array([(left, heights[0] - 8), (left, heights[-1] + 8)])], GRID))
            scored = np.isfinite(shares[0])
            across, y = left + (width - 12) * shares[:, scored], heights[scored]
            bars = _points(np.column_stack([across.min(axis=0), across.max(axis=0)]), y[:, None])
            ticks = _points(across[theory.compromise, :, None], y[:, None] + np.array([-3.5, 3.5]))
            figure.add(Lines(list(bars), style.colour, 4, 0.3, tags=style.tags))
            figure.add(Lines(list(ticks), INK, 1, 0.8, tags=style.tags))
            leads = np.array([theory.name in verdict.leaders[name] for name in names])[scored]
            for filled in (False, True):
                own = leads == filled
                members = across.argmin(axis=0)[own]
                figure.add(style.marks(bars[own, 0], 4 if filled else 3, members, filled=filled))
    figure.add_footnotes(rows.notes)
    return figure


def _points(x: Floats, y: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(x, y), axis=-1)


def _unbroken(lines: Floats) -> list[Floats]:
    """Lines x points x 2, cut where they cross a criterion that the theory lacks."""
    known = np.flatnonzero(np.isfinite(lines[0, :, 0]))
    stretches = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    return [line for stretch in stretches if len(stretch) > 1 for line in lines[:, stretch]]
