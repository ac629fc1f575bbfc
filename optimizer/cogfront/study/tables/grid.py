"""A file's cells before anything is made of them, and the row that names the columns."""

import statistics
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cogfront.study.tables.cells import Cell, folded
from cogfront_adapter.errors import InputError

MOST_BYTES = 128 << 20
MOST_ROWS = 2_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 25_000_000
HEAD_ROWS = 100  # in which the header is looked for


def check_size(name: str, rows: int, columns: int) -> None:
    for count, most, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(f"{name}: has more than the limit of {most:,} {what}. Remove what the study does not use.")


@dataclass(frozen=True, eq=False)
class Grid:
    name: str  # what errors call it
    rows: Sequence[Sequence[Cell]]
    delimiter: str = ""  # of a text file
    sheet: str = ""  # of a workbook
    is_frame: bool = False  # its first row is the header, and the next is row 1

    def mentions(self, names: Collection[str]) -> bool:
        return not set(map(folded, names)).isdisjoint(folded(cell) for row in self.rows[:HEAD_ROWS] for cell in row)

    def find_header(self, wanted: Collection[str]) -> int:
        """The index of the row that holds the wanted names, or else of the first that is as full as most."""
        if self.is_frame:
            return 0
        head = {i: names for i, row in enumerate(self.rows[:HEAD_ROWS]) if any(names := list(map(folded, row)))}
        if not head:
            raise InputError(f"{self.name}: is empty. Save the table again, with its column names in the first row.")
        # R and pandas leave the first column unnamed.
        filled = {index: 1 + sum(map(bool, names[1:])) for index, names in head.items()}
        usual = max(statistics.median_low(filled.values()), min(2, max(filled.values())))
        likely = next(index for index in head if filled[index] >= usual)
        needed = set(map(folded, wanted))
        if found := [index for index in (likely, *head) if needed and needed <= set(head[index])]:
            return found[0]
        if likely != min(head) and any(name.lstrip("+-.")[:1].isdigit() for name in head[likely]):
            return min(head)  # a row of numbers is data, so what lies above it is no title
        # A nearly full row just above may be the header, with a name left out.
        return likely - 1 if filled.get(likely - 1, 0) > max(usual / 2, 1) else likely
