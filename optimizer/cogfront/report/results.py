"""A study's figures and tables, for the page, the exports and notebooks alike."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from cogfront.record.record import Record
from cogfront.report.drawing.figure import Figure
from cogfront.report.figures.convergence import convergence_figure
from cogfront.report.figures.fronts import front_figure, trade_off_figure
from cogfront.report.figures.parameters import parameter_figure
from cogfront.report.figures.predictions import prediction_figure
from cogfront.report.figures.style import Style
from cogfront.report.findings import TheoryFindings, load_findings
from cogfront.report.predictions import Predictions
from cogfront.report.tables import members, provenance, scores
from cogfront.report.tables.shared import shared_criteria_tables
from cogfront.report.tables.table import Table
from cogfront.report.verdict import judge
from cogfront_adapter.errors import InputError, suggest
from cogfront_proto.arrays import Floats, Integers

Item = TypeVar("Item")


class Member(NamedTuple):
    theory: TheoryFindings
    row: int  # of its front

    @property
    def title(self) -> str:
        compromise = " (the compromise)" * (self.row == self.theory.compromise)
        return f"{self.theory.name}, member {self.row + 1} of {len(self.theory.front)}{compromise}"


class Results:
    """The record in `folder` as it stood when this was made. Figures and tables are keyed by their file names."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.findings = load_findings(self.folder)
        self.verdict = judge(self.findings)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        findings = self.findings
        figures = {
            "front": front_figure(findings, self.verdict),
            "trade-offs": trade_off_figure(findings, self.verdict),
            **{f"parameters-{self.file_name(one)}": parameter_figure(findings, one) for one in findings.scored},
            "convergence": convergence_figure(findings, self.verdict),
        }
        return {name: self._marked_figure(figure) for name, figure in figures.items() if figure}

    @cached_property
    def tables(self) -> dict[str, Table]:
        findings, tables = self.findings, {}
        if findings.scored:
            compromises = {theory.name: self._vector(Member(theory, theory.compromise)) for theory in findings.scored}
            tables = {
                "verdict": scores.verdict_table(findings, self.verdict),
                "best-scores": scores.best_scores_table(findings, self.verdict),
                **_numbered("shared-criteria", shared_criteria_tables(findings)),
                **_numbered("information", scores.information_tables(findings)),
                "agreement": members.agreement_table(findings, self.predictions, compromises),
                "parameters": members.parameters_table(findings),
            }
        tables |= {
            "searches": provenance.searches_table(findings),
            "failures": provenance.failures_table(findings),
            "settings": provenance.settings_table(findings),
            "data": provenance.data_table(findings),
        }
        return {name: self._marked_table(table) for name, table in tables.items() if table.rows}

    def member(self, theory: str, number: int | None = None) -> Member:
        """Numbered from 1, in the order of the theory's rows in front.csv. The default is its compromise."""
        by_name = {one.name: one for one in self.findings.scored}
        if (found := by_name.get(theory)) is None:
            raise InputError(f"{self.folder}: there is no front of a theory {theory!r}. {suggest(theory, by_name)}")
        if number is not None and not 1 <= number <= len(found.front):
            raise InputError(f"{self.folder}: {theory} has no member {number}. Choose from 1 to {len(found.front)}.")
        return Member(found, found.compromise if number is None else number - 1)

    def prediction_figure(self, theory: str, number: int | None = None) -> Figure:
        member = self.member(theory, number)
        colour = Style.of(self.findings, member.theory).colour
        return self._marked_figure(prediction_figure(self.predictions, self._vector(member), member.title, colour))

    def prediction_table(self, theory: str, number: int | None = None) -> Table:
        member = self.member(theory, number)
        return self._marked_table(members.prediction_table(self.predictions, self._vector(member), member.title))

    def file_name(self, theory: TheoryFindings) -> str:
        """Its name if that is safe in a file's name and in LaTeX; its place in the study keeps any others apart."""
        names = [name.lower() for name in self.findings.study.theories]
        if re.fullmatch("[A-Za-z][A-Za-z0-9_-]*", theory.name) and names.count(theory.name.lower()) == 1:
            return theory.name
        words = re.findall("[A-Za-z0-9]+", theory.name[:40])
        return "-".join([str(Style.of(self.findings, theory).position + 1), *words])

    @cached_property
    def predictions(self) -> Predictions:
        return Predictions(self.findings)

    def read_predictions(self, theory: TheoryFindings, rows: Integers) -> Iterator[tuple[Integers, Floats]]:
        # A finished round never changes, so it does not matter that the record may have grown.
        with Record(self.folder) as record:
            yield from self.predictions.read(record, theory, rows)

    def _vector(self, member: Member) -> Floats:
        [(_, vectors)] = self.read_predictions(member.theory, np.array([member.row]))
        vector: Floats = vectors[0]
        return vector

    def _marked_figure(self, figure: Figure) -> Figure:
        figure.add_footnotes(self.findings.notices)
        return figure

    def _marked_table(self, table: Table) -> Table:
        table.notices = self.findings.notices
        return table


def _numbered(name: str, items: Sequence[Item]) -> Mapping[str, Item]:
    return {f"{name}-{number}" if number > 1 else name: item for number, item in enumerate(items, 1)}
