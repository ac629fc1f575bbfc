"""Each theory's front, in the form that suits the number of criteria."""

import itertools

import numpy as np

from cogfront.report.drawing.axes import Box, Panel, Scale, grid
from cogfront.report.drawing.figure import Figure
from cogfront.report.drawing.shapes import Lines, Text, text_width
from cogfront.report.figures.profiles import lines_figure, ranges_figure
from cogfront.report.figures.style import Style, add_legend, theory_label
from cogfront.report.findings import Findings
from cogfront.report.verdict import Verdict
from cogfront_proto.arrays import Floats

_MOST_POINTS = 1600  # in a panel
_MOST_PAIRS = 6
_MOST_CRITERIA_AS_LINES = 10
_MOST_THEORIES_AS_LINES = 7
_FILLED = "Filled marks are on the global front; open ones are dominated by another theory. Lower is better."


def front_figure(findings: Findings, verdict: Verdict) -> Figure:
    if not findings.scored:
        return Figure("The fronts", height=30, shapes=[Text(4, 20, "No theory has a score.", 12)])
    columns = findings.study.front_columns
    if len(columns) == 1:
        return _single(findings, verdict, columns[0])
    # A theory that lacks one of two criteria has no place in the plane.
    if len(columns) == 2 and all(np.isfinite(one.front.scores[0, columns]).all() for one in findings.scored):
        figure = Figure("The fronts", f"Each theory's own front. {_FILLED}", width=760)
        return _draw_pairs(figure, findings, verdict, [(columns[0], columns[1])], across=1, height=380)
    if len(columns) <= _MOST_CRITERIA_AS_LINES and len(findings.scored) <= _MOST_THEORIES_AS_LINES:
        return lines_figure(findings, verdict)
    return ranges_figure(findings, verdict)


def _single(findings: Findings, verdict: Verdict, column: int) -> Figure:
    """On one criterion, a front is one member."""
    theories = findings.scored
    figure = Figure("The fronts", "Each theory's best score, ± any standard error. Lower is better.", width=760)
    names = [theory_label(theory, 200) for theory in theories]
    left = max(text_width(name, 12) for name in names) + 16
    box = Box(left, 8, figure.width - left - 24, 26 * len(theories) + 5)
    figure.height = box.top + box.height + 42
    scores = np.array([theory.front.scores[0, column] for theory in theories])
    errors = np.nan_to_num([theory.front.errors[0, column] for theory in theories])
    rows = Scale.listing([""] * len(theories), len(theories))
    panel = Panel(figure, box, _scale(scores, errors, verdict.scales[column]), rows)
    panel.draw_axes(findings.study.criteria[column].name, None)
    for row, (theory, name, score, error) in enumerate(zip(theories, names, scores, errors, strict=True), 1):
        style, points = Style.of(findings, theory), panel.place([score, score - error, score + error], len(names) - row)
        figure.add(Text(left - 10, points[0, 1] + 4, name, 12, "end", tags=style.tags))
        figure.add(Lines([points[1:]], style.colour, 1.5, tags=style.tags), style.marks(points[:1], 4.5, np.array([0])))
    return figure


def _scale(scores: Floats, errors: Floats, unit: float) -> Scale:
    """With room for the error bars, except that one reaching far below its score may not stretch a log axis."""
    plain, errors = Scale.covering(scores, least_span=unit / 10), np.nan_to_num(errors)
    lowest = np.maximum(scores - errors, scores / 2) if plain.log else scores - errors
    return Scale.covering([lowest, scores + errors], log=plain.log, least_span=unit / 10)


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
    spread = np.vstack([theory.front.errors[shown[theory.name]] for theory in theories])
    for (x, y), box in zip(pairs, grid(figure, len(pairs), across, height), strict=True):
        placed = np.isfinite(every[:, [x, y]]).all(axis=1)
        panel = Panel(figure, box, *(_scale(every[placed, k], spread[placed, k], verdict.scales[k]) for k in (x, y)))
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
