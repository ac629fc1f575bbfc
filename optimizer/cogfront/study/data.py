"""Reads a criterion entry's human data, and makes the criteria that it stands for."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from cogfront.criteria.criterion import Criterion
from cogfront.study import averages
from cogfront.study.criterion_entry import CriterionEntry
from cogfront.study.designs import DesignTable, Scored
from cogfront.study.layouts import Slot, across_keys, expanded_columns, find_slots
from cogfront.study.observations import Observations, Observer
from cogfront.study.study import MOST_CRITERIA
from cogfront.study.tables.cells import folded
from cogfront.study.tables.shelf import Shelf
from cogfront_adapter.errors import InputError
from cogfront_adapter.toml_file import check_table, located
from cogfront_proto.arrays import Floats, Integers


class HumanData:
    def __init__(self, name: str, entry: CriterionEntry, design: DesignTable, shelf: Shelf, place: str) -> None:
        self._design, self.place = design, place
        with located(place):
            source = design.entry.design if entry.data is None else entry.data
            same_sheet = entry.sheet is None or folded(entry.sheet) == folded(design.table.source.sheet)
            if same_sheet and shelf.identity(source) == design.table.source.files:
                entry = entry.inheriting(design.entry)
            if entry.participant is None:
                entry = entry.model_copy(update={"participant": design.entry.participant})
            self.entry = entry
            across = across_keys(entry, design)
            wanted = [key for key in design.key if key not in across]
            if across or not entry.each_column:
                wanted += filter(None, [entry.participant] if across else (entry.column or entry.measure)[:1])
            table = shelf.open(source, entry, wanted)
            if entry.measure_column is not None:
                column = table.find(entry.measure_column)
                table = table.take(np.any([table.holds(column, [measure]) for measure in entry.measure], axis=0))
            self.table = table
            self._observer = Observer(entry, design, table)
            self.participants = self._observer.participants
            self._slots: list[Slot] = []
            self._parts = list(self._expand(name))

    def _expand(self, name: str) -> Iterator[tuple[str, Observations]]:
        entry, table = self.entry, self.table
        columns = expanded_columns(entry, self._design, table)
        sets, set_of = {"": ""}, np.zeros(len(table), np.int64)
        if entry.each is not None:
            sets, set_of = table.groups(table.find(entry.each))
        if (count := len(sets) * max(len(columns), 1)) > MOST_CRITERIA:
            raise InputError(f"it expands to {count:,} criteria, but the limit is {MOST_CRITERIA}. Choose fewer.")
        for column in columns or [""]:
            slots = find_slots(entry.model_copy(update={"column": [column]}) if column else entry, self._design, table)
            self._slots += slots
            seen = self._observer.observe(slots)
            for index, label in enumerate(sets.values()):
                part = seen.take(set_of[seen.line] == index)
                self._observer.refuse_repeats(part)
                suffixes = (re.sub(r"[.@\s]+", "_", text) for text in (column, label) if text)
                yield "_".join([name, *suffixes]), part

    @property
    def scored_columns(self) -> set[int]:
        return {column for slot in self._slots for column in slot.columns}

    def refuse_leak(self, scored: Scored) -> None:
        """A design in the data's own file loses the scored columns. One in another file could hold a copy."""
        design = self._design
        for slot in self._slots:
            name = self.table.headings[slot.column]
            if folded(name) in map(folded, design.key) and folded(name) not in map(folded, design.entry.inputs):
                raise InputError(f"{self.place}: {name!r} is the design's key, so it cannot be scored. Change `key`.")
            if design.shows(name, scored):
                raise InputError(
                    f"{self.place}: the design, {design.table.name}, also has a column {name!r}, which would show "
                    "models what they are scored on. List it in the experiment's `ignore`, or in its `inputs` if "
                    "models learn from earlier rows. If it means something else, rename one."
                )

    def of_group(self, experiment: str) -> list[Criterion]:
        if self.entry.sd and self.entry.participant is not None:
            raise InputError(f"{self.place}: the spread is computed over the participants. Remove `sd`.")
        return [self._criterion(name, experiment, seen, None) for name, seen in self._parts]

    def of_each_participant(self, experiment: str) -> dict[str, list[Criterion]]:
        criteria: dict[str, list[Criterion]] = {label: [] for label in self.participants}
        for name, seen in self._parts:
            order = np.argsort(seen.person, kind="stable")
            stops: Integers = np.bincount(seen.person, minlength=len(criteria)).cumsum()
            for label, own in zip(criteria, np.split(order, stops[:-1]), strict=True):
                criteria[label].append(self._criterion(name, experiment, seen.take(own), label))
        return criteria

    def _criterion(self, name: str, experiment: str, seen: Observations, participant: str | None) -> Criterion:
        entry = self.entry
        place = f"{self.place}: {self.table.name}" + f" ({name})" * bool(entry.each or entry.each_column)
        if participant is not None:
            place += f", participant {self.participants[participant]!r}"
        for index, measure in enumerate(entry.measure):
            if index not in seen.measure:
                raise InputError(f"{place}: there are no values for {measure!r}. Fill them in, or leave this out.")
        binary = bool(entry.total) or entry.fit == "binomial"
        if entry.participant is not None and participant is None and entry.fit != "binomial":
            cells = averages.over_participants(seen)
        elif entry.trials or entry.total or (entry.participant is not None and participant is None):
            cells = averages.over_trials(seen, binary=binary)
        else:
            cells = averages.as_given(seen)
        content: dict[str, Any] = {"name": name, "fit": entry.fit, "held_out": entry.held_out}
        content |= {"experiment": experiment, "measures": entry.measure, "measure_of": cells.measure.tolist()}
        content |= {"row_of": cells.row.tolist(), "value": (cells.value + 0.0).tolist()}
        content |= {
            key: _listed(known) for key, known in (("sd", cells.sd), ("n", cells.n)) if not np.isnan(known).all()
        }
        try:
            return check_table(content, Criterion, place)
        except InputError as error:
            lacking = np.isnan(cells.sd)
            if "sd" not in content or not lacking.any() or "standard deviation" not in str(error):
                raise
            rows = self._design.rows_of[(participant or "") if self._design.participants else ""]
            row = self._design.describe(rows[cells.row[lacking.argmax()]])
            raise InputError(f"{error} There is none for {row}: that takes two values or a filled `sd` cell.") from None


def _listed(values: Floats) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]
