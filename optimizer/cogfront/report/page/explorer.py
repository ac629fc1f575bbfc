"""The data with which the page shows any member of any front, kept to a bounded size."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from cogfront.report.drawing.axes import Scale
from cogfront.report.drawing.figure import Figure
from cogfront.report.drawing.shapes import INK
from cogfront.report.figures.predictions import PANEL_HEIGHT, PANEL_WIDTH, Shown, draw_panel, shown_parts
from cogfront.report.figures.style import Style
from cogfront.report.findings import TheoryFindings
from cogfront.report.results import Member, Results
from cogfront.report.tables.table import value_text
from cogfront_proto.arrays import Floats, Integers

MOST_NUMBERS = 360_000  # each takes 5.3 bytes of the page
# Rows are sampled down through these sizes before any member is left out.
_ROWS_IN_A_PANEL = (400, 200, 100, 64, 32)
# A panel is drawn at a few scales, so that a member far from the data does not flatten the others. These part them,
# as multiples of the range of the data.
_ZOOMS = (1.3, 3, 20)
_MOST_DRAWINGS = 150


class Explorer:
    def __init__(self, results: Results, wanted: Sequence[Member]) -> None:
        self._results, theories = results, results.findings.scored
        for rows in _ROWS_IN_A_PANEL:
            self._parts = shown_parts(results.predictions, rows)
            self._slots = np.unique(np.concatenate([part.slots for part in self._parts]))
            if sum(len(theory.front) * self._width(theory) for theory in theories) <= MOST_NUMBERS:
                break
        self._members: dict[str, Integers] = {}
        room = MOST_NUMBERS
        for index, theory in enumerate(sorted(theories, key=lambda theory: len(theory.front) * self._width(theory))):
            count = max(room // (len(theories) - index) // self._width(theory), 1)
            named = np.array([member.row for member in wanted if member.theory is theory], np.int64)
            self._members[theory.name] = np.union1d(theory.spanning(count), named)
            room -= len(self._members[theory.name]) * self._width(theory)
        self._first = wanted[0] if wanted else None

    @property
    def notes(self) -> list[str]:
        """What is left out."""
        held = sum(map(len, self._members.values()))
        total = sum(len(theory.front) for theory in self._results.findings.scored)
        notes = []
        if held < total:
            notes.append(
                f"To keep this page small, it holds a sample of {held:,} of the {total:,} members, chosen to span each "
                "front. `cogfront report DIR --member THEORY:N` adds any other."
            )
        if len(self._parts) < (data_sets := len(self._results.predictions.data_sets)):
            notes.append(f"The first {len(self._parts)} of {data_sets} data sets are drawn. The exports list them all.")
        return notes

    def data(self) -> dict[str, Any]:
        findings, verdict = self._results.findings, self._results.verdict
        tables = [self._numbers(theory) for theory in findings.scored]
        predicted = np.vstack([table["predicted"] for table in tables])
        survivor = max(findings.scored, key=lambda theory: verdict.theories[theory.name].margin.value)
        first = self._first or Member(survivor, survivor.compromise)
        return {
            "criteria": [{"name": one.name, "heldOut": one.held_out} for one in findings.study.criteria],
            "theories": [self._theory(*pair) for pair in zip(findings.scored, tables, strict=True)],
            "panels": [self._panel(part, predicted) for part in self._parts],
            "first": [Style.of(findings, first.theory).position, first.row],
        }

    def _width(self, theory: TheoryFindings) -> int:
        """How many numbers one of its members takes."""
        assert theory.plan
        scores = len(self._results.findings.study.criteria) * (1 + theory.plan.stochastic)
        return 3 + scores + len(theory.plan.space.columns) + 2 * len(self._parts) + len(self._slots)

    def _numbers(self, theory: TheoryFindings) -> dict[str, Floats]:
        assert theory.plan
        members = self._members[theory.name]
        front = theory.front.take(members)
        predicted = np.empty((len(members), len(self._slots)))
        r_squared, rmse = np.empty((2, len(members), len(self._parts)))
        for rows, vectors in self._results.read_predictions(theory, members):
            predicted[rows] = vectors[:, self._slots]
            for index, part in enumerate(self._parts):
                agreement = part.data.agreement(vectors)
                r_squared[rows, index] = agreement.r_squared * (1 - 2 * agreement.inverse)  # with the sign of r
                rmse[rows, index] = agreement.rmse
        return {
            "scores": front.scores,
            "errors": front.errors if theory.plan.stochastic else front.errors[:, :0],
            "completed": front.completed,
            "global": theory.on_global_front[members].astype(float),
            "genotypes": front.genotypes,
            "signedRSquared": r_squared,
            "rmse": rmse,
            "predicted": predicted,
        }

    def _theory(self, theory: TheoryFindings, numbers: dict[str, Floats]) -> dict[str, Any]:
        assert theory.plan
        findings, members = self._results.findings, self._members[theory.name].tolist()
        style = Style.of(findings, theory)
        bests = [(k, best.member) for k in findings.study.front_columns if (best := theory.best(k))]
        with np.errstate(over="ignore"):
            packed = {name: base64.b64encode(part.astype("<f4").tobytes()).decode() for name, part in numbers.items()}
        return {
            "position": style.position,
            "name": theory.name,
            "colour": style.colour,
            "provisional": theory.provisional,
            "size": len(theory.front),
            "members": members,
            "compromise": theory.compromise,
            "bests": [(column, member) for column, member in bests if member in members],
            "lacks": np.flatnonzero(np.isinf(theory.front.scores[0])).tolist(),
            "parameters": [
                {"name": name, "fixed": bool(gene.fixed), "options": list(map(value_text, gene.options or ()))}
                for gene in theory.plan.space.genes
                for name in gene.columns
            ],
            "numbers": packed,
        }

    def _panel(self, part: Shown, predicted: Floats) -> dict[str, Any]:
        slots, (low, high) = self._slots.searchsorted(part.slots), part.reach
        lows, highs = (
            np.fmin.reduce(predicted[:, slots], axis=1, initial=low),
            np.fmax.reduce(predicted[:, slots], axis=1, initial=high),
        )
        limits = np.array(_ZOOMS[: _MOST_DRAWINGS // len(self._parts) - 1]) * (high - low)
        zooms, human = limits.searchsorted(highs - lows), part.data.human[part.cells]
        drawings = []
        for zoom in np.unique(zooms):
            scale = Scale.covering([lows[zooms == zoom].min(), highs[zooms == zoom].max()], log=False)
            figure = Figure(part.data.title, width=PANEL_WIDTH, height=PANEL_HEIGHT)
            draw_panel(figure, (0, 0), part, scale, human, "", INK)
            drawings.append({"low": scale.low, "high": scale.high, "svg": figure.svg()})
        return {
            "title": part.data.title,
            "measure": part.data.measure,
            "slots": slots.tolist(),
            "rows": [label[:100] for label in part.labels],
            "human": human.tolist(),
            "drawings": drawings,
        }
