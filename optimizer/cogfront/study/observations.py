"""Matches a data table's cells to the rows of a design."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cogfront.study.criterion_entry import CriterionEntry
from cogfront.study.designs import DesignTable
from cogfront.study.layouts import Slot, across_keys
from cogfront.study.participants import read_participant_column, refuse_summary_rows
from cogfront.study.tables.table import DataTable
from cogfront_adapter.errors import InputError, suggest
from cogfront_proto.arrays import Flags, Floats, Integers


class Observations(NamedTuple):
    """One entry for each cell that holds a value."""

    person: Integers
    measure: Integers
    row: Integers  # of the design
    line: Integers  # the row of the data table
    value: Floats
    weight: Floats  # the trials or participants behind the value: NaN if the data do not say
    amount: Floats  # value x weight, which is exact for a count
    sd: Floats

    def take(self, chosen: Integers | Flags) -> "Observations":
        return Observations(*(field[chosen] for field in self))  # type: ignore[arg-type]


class Observer:
    """Reads one entry's table. Its rows are matched once, however many criteria the entry expands to."""

    def __init__(self, entry: CriterionEntry, design: DesignTable, table: DataTable) -> None:
        self._entry, self._design, self._table = entry, design, table
        across = across_keys(entry, design)
        self._key_columns = {name: table.find(name) for name in design.key if name not in across}
        self._labels = {
            name: table.labels(self._key_columns[name], exact=design.table.is_exact(column))
            for name, column in zip(design.key, design.key_columns, strict=True)
            if name not in across
        }
        self.participants = {"": ""}
        self._person: Integers = np.zeros(len(table), np.int64)
        if entry.participant is not None:
            self.participants, self._person = read_participant_column(table, table.find(entry.participant))
        elif entry.trials and not self._key_columns:  # no key would show that a row of means is no trial
            for column in range(len(table.headings)):
                refuse_summary_rows(table, column)
        self._owners = [""] * len(table)
        if design.participants:
            self._owners = np.array(list(self.participants), object)[self._person].tolist()

    def observe(self, slots: Sequence[Slot]) -> Observations:
        parts = [self._observe(slot) for slot in slots]
        return Observations(*map(np.concatenate, zip(*parts, strict=True)))

    def _match(self, fixed: dict[str, str]) -> Integers:
        columns = (itertools.repeat(fixed[name]) if name in fixed else self._labels[name] for name in self._design.key)
        found = map(self._design.index.get, zip(self._owners, *columns, strict=False), itertools.repeat(-1))
        return np.fromiter(found, np.int64, len(self._table))

    @cached_property
    def _rows(self) -> Integers:
        return self._match({})

    @cached_property
    def _measures(self) -> Integers:
        """In a long table, each row's measure."""
        column = self._table.find(self._entry.measure_column or "")
        held = np.array([self._table.holds(column, [measure]) for measure in self._entry.measure])
        measures: Integers = held.argmax(axis=0)
        return measures

    def _observe(self, slot: Slot) -> Observations:
        entry, table = self._entry, self._table
        rows = self._match(slot.key) if slot.key else self._rows
        if not slot.key and (rows < 0).any():
            raise self._unknown_row(int(rows.argmin()), slot)
        if entry.equals:
            table.refuse_spreadsheet_errors(slot.column)
            value = np.where(table.is_missing(slot.column), np.nan, table.holds(slot.column, entry.equals))
        else:
            value = table.numbers(slot.column)
        present = ~np.isnan(value)
        if (unknown := present & (rows < 0)).any():
            raise self._unknown_row(int(unknown.argmax()), slot)
        sd, weight = self._companion(slot.sd), self._companion(slot.n if slot.total is None else slot.total)
        if isinstance(slot.sd, int):
            table.refuse(present & (sd < 0), slot.sd, "cannot be a standard deviation. Correct it")
        if slot.total is not None:
            present &= ~((value == 0) & (weight == 0))  # no trials, so nothing was measured
        if isinstance(column := slot.n if slot.total is None else slot.total, int):
            needed = slot.total is not None or entry.participant is not None or bool(entry.trials)
            bad = (weight <= 0) | (np.isnan(weight) & needed)
            table.refuse(present & bad, column, "must be the number behind this row's value, above 0. Correct it")
        if slot.total is not None:
            bad = (value < 0) | (value > weight) | (np.abs(value - value.round()) > 1e-6)
            problem = "must be a whole count from 0 to its total. For a proportion, name the total with `n`"
            table.refuse(present & bad, slot.column, problem)
            amount, value = value, value / np.where(present, weight, 1)
        else:
            value, sd = value * (entry.scale or 1), sd * (entry.scale or 1)
            amount = value * np.nan_to_num(weight, nan=1)
        table.refuse(present & ~(np.abs(amount) < 1e100), slot.column, "is too large to be a measurement. Correct it")
        if entry.fit == "binomial":
            problem = (
                "is not a proportion from 0 to 1. For a count, name its `total`; for a percentage, set scale = 0.01"
            )
            table.refuse((value < 0) | (value > 1), slot.column, problem)
            problem = "is a proportion, so a binomial fit needs the number of trials behind it. Give that as `n`"
            table.refuse(present & np.isnan(weight) & (value % 1 != 0), slot.column, problem)
        measure = np.full(len(table), slot.measure) if entry.measure_column is None else self._measures
        return Observations(self._person, measure, rows, np.arange(len(table)), value, weight, amount, sd).take(present)

    def _companion(self, given: int | float | None) -> Floats:
        if isinstance(given, int):
            return self._table.numbers(given)
        return np.full(len(self._table), np.nan if given is None else given)

    def _unknown_row(self, line: int, slot: Slot) -> InputError:
        design, table = self._design, self._table
        leave_out = "To leave such rows out, use `where` or `exclude`"
        if self._owners[line] not in design.rows_of:
            problem = f"has no rows in the design, {design.table.name}. {leave_out}"
            return table.bad_cell(line, table.find(self._entry.participant or ""), problem)
        for name, own in self._key_columns.items():
            column = design.key_columns[design.key.index(name)]
            known = {label: row for row, label in enumerate(design.table.labels(column))}
            if (label := self._labels[name][line]) not in known:
                padded = [row for one, row in known.items() if label and one.lstrip("0") == label.lstrip("0")]
                if padded:
                    hint = f"That has {design.table.text(padded[0], column)!r}. If it is meant, write them alike"
                else:
                    spellings = (design.table.text(row, column) for row in itertools.islice(known.values(), 2000))
                    hint = f"{suggest(table.text(line, own), spellings)} {leave_out}"
                return table.bad_cell(line, own, f"is not in the design, {design.table.name}. {hint}")
        key = [f"{name} = {table.text(line, column)!r}" for name, column in self._key_columns.items()]
        key += [f"{name} = {label!r}" for name, label in slot.key.items()]
        whose = " for this participant" * bool(design.participants)
        return InputError(f"{table.place(line)}: the design has no row{whose} with {', '.join(key)}. {leave_out}.")

    def refuse_repeats(self, seen: Observations) -> None:
        """A second value for a cell could be a second trial or a slip, so the study has to say."""
        entry, table = self._entry, self._table
        if entry.trials is True:
            return
        apart = [np.unique(table.labels(table.find(name)), return_inverse=True)[1] for name in entry.trials or ()]
        keys = np.array([*(codes[seen.line] for codes in apart), seen.row, seen.measure, seen.person])
        order = np.lexsort(keys)
        if (repeats := np.flatnonzero((np.diff(keys[:, order]) == 0).all(axis=0))).size:
            repeat = repeats[seen.line[order[repeats + 1]].argmin()]
            first, second = order[repeat], order[repeat + 1]
            row = self._design.rows_of[self._owners[seen.line[first]]][seen.row[first]]
            if entry.trials:
                fix = "add the column that tells them apart to `trials`"
            elif entry.participant is not None:
                fix = "set trials = true if a participant's rows are trials"
            else:
                fix = "say what the rows are, with `participant`, trials = true or `each`, or choose some with `where`"
            raise InputError(
                f"{table.place(seen.line[second])}: gives a second value for {self._design.describe(row)}, after "
                f"{table.place(seen.line[first])}. Remove one, or {fix}."
            )
