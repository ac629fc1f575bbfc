"""Reads an experiment's design and its further tables."""

import json
from collections.abc import Collection, Hashable, Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field

from cogfront.study.participants import read_participant_column
from cogfront.study.study import MOST_ROWS, Design
from cogfront.study.tables.cells import SUMMARY_WORDS, folded
from cogfront.study.tables.options import FurtherTable, ReadOptions, Several, TableSource
from cogfront.study.tables.shelf import Shelf
from cogfront.study.tables.table import DataTable
from cogfront_adapter.errors import InputError
from cogfront_adapter.experiment import Columns
from cogfront_adapter.toml_file import located

# For each file, the columns that criteria read, which no model may see.
Scored = Mapping[Hashable, Collection[int]]


def _check_settings(settings: dict[str, Any]) -> dict[str, Any]:
    for name, value in settings.items():
        try:
            json.dumps(value, allow_nan=False, sort_keys=True)
        except (TypeError, ValueError):
            raise ValueError(
                f"{name} = {value!r:.60} cannot be sent to a model. Use finite numbers, text, lists and tables."
            ) from None
    return settings


class ExperimentEntry(ReadOptions):
    design: TableSource
    key: Annotated[Several[str], Field(min_length=1)] | None = None
    columns: Several[str] | None = None  # hand the model only these, besides the key and the inputs
    distinct: bool = False  # rows that repeat are one row
    participant: str | None = None
    inputs: Several[str] = []
    settings: Annotated[dict[str, Any], AfterValidator(_check_settings)] = {}
    tables: dict[str, FurtherTable] = {}


class DesignTable:
    """A design's rows, for data to be matched to. What a model gets of it is known once the criteria are."""

    def __init__(self, entry: ExperimentEntry, shelf: Shelf, place: str) -> None:
        self.entry, self.place = entry, place
        with located(place):
            own = [] if entry.participant is None else [entry.participant]
            self.table = table = shelf.open(entry.design, entry, [*(entry.key or ()), *entry.inputs])
            self._participant = list(map(table.find, own))
            named = [
                name for i, name in enumerate(table.headings) if name and i not in {*self._participant, *table.ignored}
            ]
            self.key = [name for name in entry.key or named[:1] if table.find(name) not in self._participant]
            self.key_columns = list(map(table.find, self.key))
            if not self.key or len(set(self.key_columns)) < len(self.key):
                raise InputError("`key` must name at least one column besides the participant's, and each only once.")
            self._spelled = {table.find(name): name for name in (*(entry.columns or ()), *entry.inputs, *self.key)}
            self.participants: dict[str, str] = {}
            owners = [""] * len(table)
            if self._participant:
                self.participants, indices = read_participant_column(table, self._participant[0])
                owners = np.array(list(self.participants), object)[indices].tolist()
            self._index_rows(owners)
        self._tables = {}
        for name, one in entry.tables.items():
            with located(f"{place}.tables.{name}"):
                self._tables[name] = shelf.open(one.file, one)

    def _index_rows(self, owners: list[str]) -> None:
        table = self.table
        keys = list(zip(owners, *map(table.labels, self.key_columns), strict=True))
        # A participant's label ("" for all) and a row's labels give the row's index in that participant's design.
        self.index: dict[tuple[str, ...], int] = {}
        self.rows_of: dict[str, list[int]] = {owner: [] for owner in self.participants or [""]}
        self._repeats: list[tuple[int, int]] = []
        for row, key in enumerate(keys):
            rows = self.rows_of[key[0]]
            if (position := self.index.setdefault(key, len(rows))) == len(rows):
                rows.append(row)
            elif self.entry.distinct:
                self._repeats.append((row, rows[position]))
            else:
                raise InputError(
                    f"{table.place(row)}: {self.describe(row)} is also in {table.place(rows[position])}. Each row "
                    "needs a key of its own: remove one, add a column to `key`, or set distinct = true to merge "
                    "repeats. If case tells them apart, list the column in `text`."
                )
            if not any(key[1:]):
                raise table.bad_cell(row, self.key_columns[0], "must name the row. Fill it in, or change `key`")
        if max(map(len, self.rows_of.values())) > MOST_ROWS:
            raise InputError(f"{table.name}: a design may have at most {MOST_ROWS:,} rows. Choose some with `where`.")

    def describe(self, row: int) -> str:
        columns = (*self._participant, *self.key_columns)
        return ", ".join(f"{self.table.headings[column]} = {self.table.text(row, column)!r:.60}" for column in columns)

    def shows(self, name: str, scored: Scored) -> bool:
        """Whether models would get a column of this name that is neither the key nor a disclosed input."""
        if not self.table.has(name) or (column := self.table.find(name)) in map(self.table.find, self.entry.inputs):
            return False
        return column in self._handed(scored) and column not in self.key_columns

    def _handed(self, scored: Scored) -> list[int]:
        table = self.table
        hidden = {*scored.get(table.source, ()), *self._participant, *table.ignored}
        chosen = range(len(table.headings)) if self.entry.columns is None else self._spelled
        return sorted({*chosen} - hidden | {*self.key_columns, *map(table.find, self.entry.inputs)})

    def designs(self, scored: Scored) -> dict[str, Design]:
        """A design for each participant's label, or one for ""."""
        with located(self.place):
            columns = _model_columns(self.table, self._handed(scored), self._spelled, self.key_columns)
            for name, values in columns.items():
                for row, first in self._repeats:
                    if values[row] != values[first]:
                        problem = (
                            f"differs from {self.table.place(first)}, which has the same key. Add the column to `key`"
                        )
                        raise self.table.bad_cell(row, self.table.find(name), f"{problem} or to `ignore`")
        tables = {}
        for name, table in self._tables.items():
            with located(f"{self.place}.tables.{name}"):
                handed = set(range(len(table.headings))) - {*scored.get(table.source, ()), *table.ignored}
                tables[name] = _model_columns(table, sorted(handed), {}, [])
        inputs = list(dict.fromkeys(self._spelled[self.table.find(name)] for name in self.entry.inputs))
        common: dict[str, Any] = {"key": self.key, "settings": self.entry.settings, "tables": tables, "inputs": inputs}
        return {
            owner: Design(design={name: [values[row] for row in rows] for name, values in columns.items()}, **common)
            for owner, rows in self.rows_of.items()
        }


def _model_columns(table: DataTable, handed: list[int], spelled: dict[int, str], keys: list[int]) -> Columns:
    """A column that the study names takes the study's spelling."""
    columns: Columns = {}
    for column in handed:
        values = table.values(column, names_rows=column in (keys or [0]), is_key=column in keys)
        if heading := table.headings[column]:
            table.find(heading)  # refuses a name that stands twice
            columns[spelled.get(column, heading)] = values
        elif any(value is not None for value in values) and not (column == 0 and _are_row_numbers(values)):
            raise InputError(
                f"{table.name}: column {column + 1} holds values but has no name. Name it or delete it. If the "
                "column names are in another row, set `header_row`."
            )
    _refuse_summary_row(table, handed, columns)
    return columns


def _are_row_numbers(values: list[Any]) -> bool:
    """As R and pandas write them."""
    return all(isinstance(value, int) for value in values) and len(set(values)) == len(values)


def _refuse_summary_row(table: DataTable, handed: list[int], columns: Columns) -> None:
    last = len(table) - 1
    for column in handed:
        if last > 1 and folded(table.text(last, column)).rstrip(":") in SUMMARY_WORDS and not table.is_exact(column):
            for *above, final in columns.values():
                numbers = [value for value in above if isinstance(value, int | float)]
                if numbers and final and np.isclose(final, [sum(numbers), sum(numbers) / len(numbers)], 1e-2).any():
                    problem = (
                        "looks like a summary of the rows above. Remove the row or, if it is real, list the column"
                    )
                    raise table.bad_cell(last, column, f"{problem} in `text`")


def read_design(entry: ExperimentEntry, folder: Path, place: str) -> Design:
    """A design by itself, with no criteria. If each participant has one, this is the first participant's."""
    return next(iter(DesignTable(entry, Shelf(folder), place).designs({}).values()))
