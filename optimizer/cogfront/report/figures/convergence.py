"""How each theory's best scores fell as the search went on."""

import numpy as np

from cogfront.report.drawing.axes import Panel, Scale, grid
from cogfront.report.drawing.figure import Figure
from cogfront.report.drawing.shapes import Lines
from cogfront.report.figures.style import Style, add_legend
from cogfront.report.findings import Findings, TheoryFindings
from cogfront.report.verdict import Verdict
from cogfront_proto.arrays import Floats

_MOST_PANELS = 12
_MOST_STEPS = 1200  # in a panel


def convergence_figure(findings: Findings, verdict: Verdict) -> Figure | None:
    if not (theories := findings.scored):
        return None
    figure = Figure(
        "Convergence",
        "Each theory's best score so far. The mark is the score that is reported. For a stochastic model the line "
        "includes lucky draws, so the mark, once confirmed on fresh seeds, can lie above it.",
    )
    add_legend(figure, findings)
    columns = findings.study.front_columns
    shown = np.unique(np.linspace(0, len(columns) - 1, _MOST_PANELS).round().astype(int)).tolist()
    courses = [_course(theory, len(columns), max(_MOST_STEPS // len(theories), 10)) for theory in theories]
    finals = np.array([theory.front.scores[:, columns].min(axis=0) for theory in theories])
    spent = [theory.standing.evaluations for theory in theories]
    x = Scale.covering(np.concatenate([spent, *(evaluations for evaluations, _ in courses)]), log=True)
    across = 3 if len(shown) > 2 else 2
    for k, box in zip(shown, grid(figure, len(shown), across, 130 if across == 3 else 180), strict=True):
        every = np.concatenate([finals[:, k], *(best[:, k] for _, best in courses)])
        panel = Panel(figure, box, x, Scale.covering(every, least_span=verdict.scales[columns[k]] / 10))
        panel.draw_axes("evaluations", findings.study.criteria[columns[k]].name)
        for theory, (evaluations, best), final in zip(theories, courses, finals[:, k], strict=True):
            if np.isfinite(final):
                style, known = Style.of(findings, theory), np.isfinite(best[:, k])
                steps = panel.place(np.repeat(evaluations[known], 2)[1:], np.repeat(best[known, k], 2)[:-1])
                figure.add(Lines([_corners(steps)], style.colour, 1.5, tags=style.tags))
                figure.add(style.marks(panel.place([theory.standing.evaluations], [final]), 3.4))
    if len(shown) < len(columns):
        figure.add_footnotes([f"A sample: {len(shown)} of {len(columns)} criteria. history.csv has them all."])
    return figure


def _course(theory: TheoryFindings, criteria: int, most: int) -> tuple[Floats, Floats]:
    """Evaluations and best scores, at rounds evenly spread on a logarithmic axis."""
    rows = [row for row in theory.history if row.stage == "search" and row.evaluations]
    if len(rows) > most:
        rows = [rows[index - 1] for index in np.unique(np.geomspace(1, len(rows), most).round().astype(int))]
    return np.array([row.evaluations for row in rows], float), np.reshape([row.best for row in rows], (-1, criteria))


def _corners(line: Floats) -> Floats:
    """Without the points inside a level stretch."""
    level = np.zeros(len(line), bool)
    level[1:-1] = (line[:-2, 1] == line[1:-1, 1]) & (line[1:-1, 1] == line[2:, 1])
    corners: Floats = line[~level]
    return corners
