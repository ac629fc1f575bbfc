"""Each theory's front: criterion against criterion, and across all the criteria at once."""

import itertools

import numpy as np

from cogfront.report.drawing.axes import Box, Panel, Scale, grid
from cogfront.report.drawing.figure import Figure
from cogfront.report.drawing.shapes import GRID, MUTED, Lines, Text, fitted, text_width
from cogfront.report.figures.style import Style, add_legend
from cogfront.report.findings import Findings
from cogfront.report.tables.table import number_text
from cogfront.report.verdict import Verdict
from cogfront_proto.arrays import Floats

_MOST_POINTS = 1600  # in a panel
_MOST_PAIRS = 6
_MOST_LINE_POINTS = 24_000
_MOST_LINES = 60  # for a theory
_FILLED = "Filled marks are on the global front; open ones are dominated by another theory. Lower is better."


def front_figure(findings: Findings, verdict: Verdict) -> Figure:
    if not findings.scored:
        return Figure("The fronts", height=30, shapes=[Text(4, 20, "No theory has a score.", 12)])
    columns = findings.study.front_columns
    # A theory that lacks one of two criteria has no place in the plane.
    if len(columns) == 2 and all(np.isfinite(one.front.scores[0, columns]).all() for one in findings.scored):
        figure = Figure("The fronts", f"Each theory's own front. {_FILLED}", width=680)
        return _draw_pairs(figure, findings, verdict, [(columns[0], columns[1])], across=1, height=380)
    return _profiles(findings, verdict)


def trade_off_figure(findings: Findings, verdict: Verdict) -> Figure | None:
    if len(findings.study.front_columns) < 3 or not (pairs := _conflicting_pairs(findings)):
        return None
    figure = Figure("Trade-offs", f"The same fronts, seen on two criteria at a time. {_FILLED}")
    _draw_pairs(figure, findings, verdict, pairs[:_MOST_PAIRS], across=3, height=190)
    if len(pairs) > _MOST_PAIRS:
        figure.add_footnotes([f"A sample: {_MOST_PAIRS} of {len(pairs):,} pairs of criteria, chosen as conflicting."])
    return figure


def _conflicting_pairs(findings: Findings) -> list[tuple[int, int]]:
    """Ordered by rank correlation along the fronts, except that the first few avoid repeating a criterion."""
    columns = findings.study.front_columns
    correlations, seen = np.zeros((len(columns),) * 2), np.zeros((len(columns),) * 2, bool)
    for theory in findings.scored:
        scores = theory.front.scores[:, columns]
        ranks = np.column_stack([np.sort(one).searchsorted(one) for one in scores.T]).astype(float)
        ranks -= ranks.mean(axis=0)
        ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1e-9)
        correlations += ranks.T @ ranks / len(findings.scored)
        seen |= np.outer(np.isfinite(scores[0]), np.isfinite(scores[0]))
    left = [pair for pair in itertools.combinations(range(len(columns)), 2) if seen[pair]]
    chosen: list[tuple[int, int]] = []
    uses = [0] * len(columns)
    while left and len(chosen) < _MOST_PAIRS:
        chosen.append(min(left, key=lambda pair: correlations[pair] + 0.2 * (uses[pair[0]] + uses[pair[1]])))
        left.remove(chosen[-1])
        for one in chosen[-1]:
            uses[one] += 1
    return [(columns[first], columns[second]) for first, second in sorted(chosen) + left]


def _draw_pairs(
    figure: Figure, findings: Findings, verdict: Verdict, pairs: list[tuple[int, int]], across: int, height: float
) -> Figure:
    add_legend(figure, findings)
    theories, criteria = findings.scored, findings.study.criteria
    shown = {theory.name: theory.spanning(max(_MOST_POINTS // len(theories), 8)) for theory in theories}
    every = np.vstack([theory.front.scores[shown[theory.name]] for theory in theories])
    for (x, y), box in zip(pairs, grid(figure, len(pairs), across, height), strict=True):
        placed = every[np.isfinite(every[:, [x, y]]).all(axis=1)]
        panel = Panel(figure, box, *(Scale.covering(placed[:, k], least_span=verdict.scales[k] / 10) for k in (x, y)))
        panel.draw_axes(criteria[x].name, criteria[y].name)
        for theory in sorted(theories, key=lambda theory: -len(theory.front)):
            members, style = shown[theory.name], Style.of(findings, theory)
            scores, errors = (part[members][:, [x, y]] for part in (theory.front.scores, theory.front.errors))
            if not np.isfinite(scores).all():
                continue
            if (errors > 0).any():
                ends = np.array([[[-1, 0], [1, 0]], [[0, -1], [0, 1]]])
                bars = (scores[:, None, None] + ends * np.nan_to_num(errors)[:, None, None]).reshape(-1, 2, 2)
                figure.add(Lines(list(panel.place(bars[..., 0], bars[..., 1])), style.colour, 1, 0.4, tags=style.tags))
            points, radius = panel.place(*scores.T), 2.2 if len(members) > 60 and across > 1 else 3.2
            for filled in (False, True):
                own = theory.on_global_front[members] == filled
                figure.add(style.marks(points[own], radius, members[own], filled=filled, opacity=0.85))
    if any((theory.front.errors > 0).any() for theory in theories):
        figure.caption += " Bars are one standard error each way."
    if len(every) < (total := sum(len(theory.front) for theory in theories)):
        figure.add_footnotes([f"A sample: {len(every):,} of {total:,} members, chosen to span each front."])
    return figure


def _profiles(findings: Findings, verdict: Verdict) -> Figure:
    """Parallel coordinates, with a criterion on each row so that any number of names can be read."""
    theories, columns = findings.scored, findings.study.front_columns
    figure = Figure(
        "The fronts",
        "Each row is a criterion, running from the best score of any theory to the worst on any front, with the scores "
        "near the best spread out logarithmically. A mark is a theory's best score. A thin line is one member of its "
        "front, and the thick line is its compromise: the member that does best with equal weights on the criteria.",
    )
    add_legend(figure, findings)
    names = [fitted(findings.study.criteria[column].name, 220, 12) for column in columns]
    left, pitch = max(text_width(name, 12) for name in names) + 84, min(44, max(17, 520 // len(columns)))
    box = Box(left, figure.height + 32, figure.width - left - 74, pitch * (len(columns) - 1))
    rows = box.top + pitch * np.arange(len(columns))
    figure.height = box.top + box.height + 18

    every = np.vstack([theory.front.scores[:, columns] for theory in theories])
    known = np.where(np.isfinite(every), every, np.nan)
    best, units = np.fmin.reduce(known), verdict.scales[columns] / 2
    # Criteria on which all agree are not magnified until rounding looks like a difference.
    worst = np.maximum(np.fmax.reduce(known), best + units / 5)

    def place(scores: Floats) -> Floats:
        share = np.log1p((scores - best) / units) / np.log1p((worst - best) / units)
        return np.stack(np.broadcast_arrays(box.left + box.width * share, rows), axis=-1)

    right = box.left + box.width
    figure.add(Lines([np.array([(box.left, y), (right, y)]) for y in rows], GRID, 1.5))
    figure.add(Text(box.left - 12, box.top - 17, "better", 10, "end", MUTED, bold=True))
    figure.add(Text(right + 12, box.top - 17, "worse", 10, colour=MUTED, bold=True))
    for name, y, low, high in zip(names, rows + 4, best, worst, strict=True):
        figure.add(Text(4, y, name, 12), Text(box.left - 12, y, number_text(low), 10, "end", MUTED))
        figure.add(Text(right + 12, y, number_text(high), 10, colour=MUTED))

    count = min(_MOST_LINES, max(_MOST_LINE_POINTS // (len(columns) * len(theories)), 1))
    drawn, compromises, bests = 0, [], []
    for index, theory in enumerate(theories):
        style, scores, members = Style.of(findings, theory), theory.front.scores[:, columns], theory.spanning(count)
        scored, points = np.isfinite(scores[0]), place(scores)
        drawn += len(members)
        figure.add(Lines(_unbroken(points[members]), style.colour, 0.7, 0.25, tags=style.tags))
        compromises.append(Lines(_unbroken(points[[theory.compromise]]), style.colour, 2, tags=style.tags))
        leaders = scores.argmin(axis=0)[scored]
        # Theories are offset a little, or tied marks would hide one another.
        offset = np.array([0, (index - (len(theories) - 1) / 2) * min(5, pitch / 2 / len(theories))])
        bests.append(style.marks(points[leaders, scored] + offset, 4.5 if pitch > 25 else 3.2, leaders))
    figure.add(*compromises, *bests)
    notes = ["A theory has no mark on a criterion whose measure it does not predict."] * bool(np.isinf(every).any())
    if drawn < len(every) and len(columns) > 1:
        notes.append(f"The thin lines are a sample: {drawn:,} of {len(every):,} members, chosen to span each front.")
    figure.add_footnotes(notes)
    return figure


def _unbroken(lines: Floats) -> list[Floats]:
    """Lines x points x 2, cut where they cross a criterion that the theory lacks."""
    known = np.flatnonzero(np.isfinite(lines[0, :, 0]))
    stretches = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    return [line for stretch in stretches if len(stretch) > 1 for line in lines[:, stretch]]
