"""Reads an experiment's cells and settings. Each function raises ValueError, with the fix, for what it cannot take."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogfront_adapter import Experiment

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def folded(cell: object) -> str:
    """A cell or name, without the case and spaces that mean nothing."""
    return "" if cell is None else str(cell).strip().casefold()


def _label(cell: object) -> object:
    return folded(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _shown(value: object) -> str:
    return "empty" if value is None else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Table:
    """The design, or one of the further tables. `title` names it in messages."""

    title: str
    columns: dict[str, list[Any]]
    key: tuple[str, ...] = ()

    @classmethod
    def design(cls, experiment: Experiment) -> "Table":
        return cls("the design", experiment.design, experiment.key or tuple(experiment.design)[:1])

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.columns)

    def find(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        found = [name] if name in self.columns else [own for own in self.columns if folded(own) == folded(name)]
        if len(found) != 1:
            raise ValueError(f"{self.title} needs one column named {name!r}; it has {', '.join(self.columns)}")
        return found[0]

    def cells(self, name: str) -> list[Any]:
        return self.columns[self.find(name)]

    def labels(self, names: Sequence[str]) -> list[tuple[object, ...]]:
        """Each row's cells in some columns, in a form that is equal wherever they mean the same."""
        columns = [self.cells(name) for name in names]
        rows = len(next(iter(self.columns.values()), []))
        return [tuple(_label(column[row]) for column in columns) for row in range(rows)]

    def bad_cell(self, name: str, row: int, fix: str) -> ValueError:
        label = ", ".join(str(self.cells(column)[row]) for column in self.key)
        place = f"data row {row + 1}" + (f" ({label})" if label else "")
        return ValueError(f"in {place} of {self.title}, {self.find(name)!r} is {_shown(self.cells(name)[row])}; {fix}")

    def numbers(
        self, name: str, fix: str, legal: Callable[[float], bool] = math.isfinite, *, may_be_empty: bool = False
    ) -> Floats:
        """A column of numbers, with NaN for an empty cell."""
        values = []
        for row, cell in enumerate(self.cells(name)):
            try:
                value = float(cell)
            except (TypeError, ValueError):
                value = math.nan
            if not (math.isfinite(value) and legal(value)) and not (may_be_empty and not folded(cell)):
                raise self.bad_cell(name, row, fix)
            values.append(value)
        return np.array(values)


def is_binary(value: float) -> bool:
    return value in (0, 1)


def setting(experiment: Experiment, name: str, default: Any, legal: Callable[[Any], bool], expected: str) -> Any:
    value = experiment.settings.get(name, default)
    if name in experiment.settings and not legal(value):
        raise ValueError(f"the setting {name!r} is {_shown(value)}; it must be {expected}")
    return value


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def count_setting(experiment: Experiment, name: str, default: int, most: int, least: int = 1) -> int:
    def legal(value: Any) -> bool:
        return is_number(value) and value == round(value) and least <= value <= most

    return int(setting(experiment, name, default, legal, f"a whole number from {least} to {most}"))


def flag_setting(experiment: Experiment, name: str, default: bool) -> bool:
    return bool(setting(experiment, name, default, lambda value: isinstance(value, bool), "true or false"))


def word_setting(experiment: Experiment, name: str, words: Sequence[str]) -> str:
    """One of `words`, the first by default."""
    expected = " or ".join(map(_shown, words))
    return folded(setting(experiment, name, words[0], lambda value: folded(value) in words, expected))


def columns_setting(experiment: Experiment, name: str, default: list[str]) -> list[str]:
    def legal(value: object) -> bool:
        if not isinstance(value, list) or not all(isinstance(column, str) for column in value):
            return False
        return len(set(map(folded, value))) == len(value)

    return list(setting(experiment, name, default, legal, "a list of different column names, in square brackets"))
