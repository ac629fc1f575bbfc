"""Works out which columns of a data table hold what, whether it is wide or long."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from cogfront.study.criterion_entry import CriterionEntry
from cogfront.study.designs import DesignTable
from cogfront.study.tables.cells import folded, natural_order
from cogfront.study.tables.table import DataTable
from cogfront_adapter.errors import InputError, suggest


class Slot(NamedTuple):
    """A column of values. Its companions are each a column's index (int), a constant (float) or None."""

    measure: int
    column: int
    sd: int | float | None
    n: int | float | None
    total: int | float | None
    key: dict[str, str]  # the labels of the design's key that the column's name stands for

    @property
    def columns(self) -> list[int]:
        return [one for one in (self.column, self.sd, self.n, self.total) if isinstance(one, int)]


def across_keys(entry: CriterionEntry, design: DesignTable) -> list[str]:
    by_folded = {folded(name): name for name in design.key}
    for name in entry.across:
        if folded(name) not in by_folded:
            raise InputError(f"`across` must name a key of the design, not {name!r}. {suggest(name, design.key)}")
    return list(dict.fromkeys(by_folded[folded(name)] for name in entry.across))


def expanded_columns(entry: CriterionEntry, design: DesignTable, table: DataTable) -> list[str]:
    """The columns of `each_column`. A * stands for any text, and matches no column that has another job."""
    jobs = [*design.key, entry.participant, entry.each, entry.measure_column, *entry.sd, *entry.n, *entry.total]
    jobs += [] if isinstance(entry.trials, bool) else entry.trials
    jobs += [
        job.replace("{column}", name) for job in jobs if isinstance(job, str) and "{" in job for name in table.headings
    ]
    taken = {table.find(job) for job in jobs if isinstance(job, str) and table.has(job)}
    taken |= table.ignored | table.filtered_by
    free = sorted((name for i, name in enumerate(table.headings) if name and i not in taken), key=natural_order)
    names = []
    for pattern in entry.each_column:
        if "*" not in pattern:
            names.append(pattern)
        elif matching := [name for name in free if _matches(pattern, name)]:
            names += matching
        else:
            raise InputError(f"{table.name}: no column matches {pattern!r}. {suggest(pattern, free)}")
    return list(dict.fromkeys(names))


def _matches(pattern: str, name: str) -> bool:
    return fnmatchcase(folded(name), re.sub(r"[?[]", r"[\g<0>]", folded(pattern)))


def find_slots(entry: CriterionEntry, design: DesignTable, table: DataTable) -> list[Slot]:
    across = across_keys(entry, design)
    count = len(entry.measure) if entry.measure_column is None else 1
    if not across:
        names = entry.column or entry.measure
        return [_slot(entry, table, measure, names[measure], {}, {}) for measure in range(count)]

    joined = "_".join(f"{{{name}}}" for name in across)
    templates = entry.column or ([joined] if count == 1 else [f"{measure}_{joined}" for measure in entry.measure])
    for template, name in ((template, name) for template in templates for name in across):
        if f"{{{name}}}" not in template:
            raise InputError(
                f'with `across`, `column` must show where {{{name}}} stands in a name, as in "rt_{joined}".'
            )
    columns = [design.key_columns[design.key.index(name)] for name in across]
    rows = {labels: row for row, labels in enumerate(zip(*map(design.table.labels, columns), strict=True))}
    slots, absent = [], []
    for labels, row in rows.items():
        spelled = {name: design.table.text(row, column) for name, column in zip(across, columns, strict=True)}
        for measure, template in enumerate(templates):
            if table.has(name := _filled(template, spelled)):
                slots.append(_slot(entry, table, measure, name, spelled, dict(zip(across, labels, strict=True))))
            else:
                absent.append(name)
    if len({slot.column for slot in slots}) < len(slots):
        raise InputError(f"{table.name}: one column's name fits several rows of the design. Add a key to `across`.")
    if not slots:
        raise InputError(f"{table.name}: no column is named after a row of the design, such as {absent[0]!r}.")
    if absent:
        _refuse_strays(
            entry, design, table, slots, [_filled(one, dict.fromkeys(across, "*")) for one in templates], absent
        )
    return slots


def _refuse_strays(
    entry: CriterionEntry,
    design: DesignTable,
    table: DataTable,
    slots: list[Slot],
    patterns: list[str],
    absent: list[str],
) -> None:
    """While a design row has no column, a column with no job may be that row's, misspelt."""
    jobs = [*design.key, entry.participant, entry.each, entry.measure_column, "file"]
    jobs += [] if isinstance(entry.trials, bool) else entry.trials
    taken = {table.find(job) for job in jobs if job and table.has(job)} | table.ignored | table.filtered_by
    taken |= {column for slot in slots for column in slot.columns}
    for column, name in enumerate(table.headings):
        if name and column not in taken and any(_matches(pattern, name) for pattern in patterns):
            raise InputError(
                f"{table.name}: the column {name!r} names no row of the design. {suggest(name, absent)} If it holds "
                "something else, list it in `ignore`."
            )


def _filled(template: str, values: dict[str, str]) -> str:
    return re.sub(r"\{([^{}]*)\}", lambda match: values.get(match[1], match[0]), template)


def _slot(
    entry: CriterionEntry, table: DataTable, measure: int, name: str, spelled: dict[str, str], key: dict[str, str]
) -> Slot:
    def companion(given: list[str | float]) -> int | float | None:
        if not given:
            return None
        one = given[measure if len(given) > 1 else 0]
        return table.find(_filled(one, {"column": name} | spelled)) if isinstance(one, str) else float(one)

    return Slot(measure, table.find(name), companion(entry.sd), companion(entry.n), companion(entry.total), key)
