"""A table as plain rows for programs, and as a grid of text for readers."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cogfront.report.csv_files import Row, csv_text, with_notices, write_whole
from cogfront_adapter.errors import InputError


class Cell(NamedTuple):
    text: str
    numeric: bool = False
    strong: bool = False


@dataclass
class Table:
    title: str
    caption: str
    rows: list[Row]  # at full precision, with None for no value: `pandas.DataFrame(table.rows)`
    header: list[str] = field(default_factory=list)  # by default the rows are shown as they are
    cells: list[list[Cell]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.rows = [{key: _plain(value) for key, value in row.items()} for row in self.rows]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(key for row in self.rows for key in row))

    def grid(self) -> tuple[list[str], list[list[Cell]]]:
        if self.header:
            return self.header, self.cells
        columns = self.columns
        cells = [[cell(row.get(column)) for column in columns] for row in self.rows]
        return [column.replace("_", " ") for column in columns], cells

    def csv(self) -> str:
        return csv_text(*with_notices(self.columns, self.rows, self.notices))

    def latex(self) -> str:
        from cogfront.report.tables.latex import to_latex

        return to_latex(self)

    def save(self, path: str | Path) -> None:
        """Write CSV or LaTeX, as the name's ending says."""
        path = Path(path)
        if path.suffix.lower() not in (".csv", ".tex"):
            raise InputError(f"{path}: a table's name must end in .csv or .tex.")
        write_whole(path, (self.csv() if path.suffix.lower() == ".csv" else self.latex()).encode())


def numeric_columns(cells: Sequence[Sequence[Cell]]) -> list[bool]:
    return [any(one.numeric for one in column) for column in zip(*cells, strict=True)]


def cell(value: object) -> Cell:
    if isinstance(value, bool):
        return Cell("yes" if value else "no")
    if isinstance(value, int | float):
        return Cell(f"{value:,}" if isinstance(value, int) else number_text(value), numeric=True)
    return Cell("" if value is None else str(value))


def number_text(value: float, digits: int = 4) -> str:
    if not math.isfinite(value):
        return "n/a"
    return f"{value:.1f}" if 100 <= abs(value) < 1e7 else f"{value:.{digits}g}"


def value_text(value: object) -> str:
    """A parameter's value, with true and false as a study file has them."""
    return f"{value:.5g}" if isinstance(value, float) else value if isinstance(value, str) else json.dumps(value)


def _plain(value: object) -> object:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value
