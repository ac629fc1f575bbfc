"""The columns under a header, from one file or from several stacked."""

import bisect
import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cogfront.study.tables.cells import Cell, Notation, folded, notation_shown_by, written
from cogfront.study.tables.grid import Grid, check_size
from cogfront_adapter.errors import InputError
from cogfront_proto.arrays import Integers

FILE_COLUMN = "file"


class Sheet:
    """Each column is kept as its distinct cells and an index into them, so that a cell is interpreted once."""

    def __init__(self, name: str, headings: list[str], columns: list[Sequence[Cell]], delimiter: str) -> None:
        self.name, self.headings, self.length = name, headings, len(columns[0])
        self._columns, self._delimiter = columns, delimiter
        self.tab = ""  # its name in a workbook
        self._coded: dict[int, tuple[list[Cell], Integers]] = {}
        self._files: list[tuple[int, str]] = [(0, name)]  # where each file's rows start
        self._row_numbers: Sequence[int] = ()

    @classmethod
    def under_header(cls, grid: Grid, header: int) -> "Sheet":
        if header >= len(grid.rows):
            raise InputError(f"{grid.name}: has no row {header + 1}. Correct `header_row`.")
        headings = [written(cell) for cell in grid.rows[header]]
        while headings and not headings[-1]:
            headings.pop()
        body = enumerate(grid.rows[header + 1 :], 1 if grid.is_frame else header + 2)
        kept = {number: row for number, row in body if any(row) or 0.0 in row}
        for number in [number for number, row in kept.items() if not written(row[0]) and not any(map(written, row))]:
            del kept[number]
        if not kept or not headings:
            raise InputError(f"{grid.name}: has no rows of data under a row of column names. Save the table again.")
        check_size(grid.name, len(kept), len(headings))
        width = len(grid.rows[header])
        for number, row in kept.items() if grid.delimiter else ():
            # A missing or extra separator would shift cells into the wrong columns.
            if len(row) < len(headings) or (len(row) > len(headings) and any(map(written, row[len(headings) :]))):
                raise InputError(
                    f"{grid.name}, row {number}: has {len(row)} cells, but the header (row {header + 1}) names "
                    f"{len(headings)}. Give each row one cell for each column, with quotes around a cell that holds "
                    f"{grid.delimiter!r}, and remove any notes. If that row is not the header, set `header_row`."
                )
        if not grid.delimiter:
            headings += [""] * (width - len(headings))
        columns: list[Sequence[Cell]] = list(itertools.islice(zip(*kept.values(), strict=False), len(headings)))
        sheet = cls(grid.name, headings, columns, grid.delimiter)
        sheet._row_numbers, sheet.tab = list(kept), grid.sheet
        return sheet

    @classmethod
    def stacked(cls, name: str, sheets: dict[str, "Sheet"]) -> "Sheet":
        """Several files as one, with a further column that holds each row's key in `sheets`."""
        first = next(iter(sheets.values()))
        headings = [heading for heading in first.headings if heading]
        check_size(name, sum(sheet.length for sheet in sheets.values()), len(headings))
        columns: dict[str, list[Cell]] = {folded(heading): [] for heading in headings}
        for sheet in sheets.values():
            own = [folded(heading) for heading in sheet.headings]
            if sorted(filter(None, own)) != sorted(columns) or sheet._delimiter != first._delimiter:
                odd = min(set(filter(None, own)) ^ set(columns), default=None)
                raise InputError(
                    f"{sheet.name}: differs from {first.name} in {f'the column {odd!r}' if odd else 'its layout'}. "
                    "Files that are read together need the same columns, each once, and the same delimiter."
                )
            for heading, column in columns.items():
                column.extend(sheet._columns[own.index(heading)])
        files = [stem for stem, sheet in sheets.items() for _ in range(sheet.length)]
        whole = cls(name, [*headings, FILE_COLUMN], [*columns.values(), files], first._delimiter)
        starts = itertools.accumulate((sheet.length for sheet in sheets.values()), initial=0)
        whole._files = [(start, sheet.name) for start, sheet in zip(starts, sheets.values(), strict=False)]
        whole._row_numbers = [number for sheet in sheets.values() for number in sheet._row_numbers]
        return whole

    def coded(self, column: int) -> tuple[list[Cell], Integers]:
        if column not in self._coded:
            cells = self._columns[column]
            codes = dict(zip(dict.fromkeys(cells), itertools.count()))
            self._coded[column] = list(codes), np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells))
        return self._coded[column]

    def cell(self, row: int, column: int) -> Cell:
        return self._columns[column][row]

    def place(self, row: int) -> str:
        _, name = self._files[bisect.bisect_right(self._files, row, key=lambda file: file[0]) - 1]
        return f"{name}, row {self._row_numbers[row]}"

    @cached_property
    def notation(self) -> Notation:
        return notation_shown_by(itertools.chain.from_iterable(map(set, self._columns)), self._delimiter)
