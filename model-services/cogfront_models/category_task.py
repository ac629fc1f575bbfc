"""A categorisation experiment: its items, their categories, and how they are trained."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cogfront_adapter import Experiment
from cogfront_models.reading import (
    Floats,
    Integers,
    Table,
    columns_setting,
    count_setting,
    flag_setting,
    folded,
    is_binary,
    word_setting,
)

A, B, TRANSFER = 1, 0, -1
MOST_BLOCKS = 1000
MEASURES = ("p_a", "time", "errors")

_CATEGORIES = {"a": A, "b": B, "": TRANSFER}
_NOT_AN_ATTRIBUTE = "or leave this column out by listing the attributes in the setting `attributes`"


@dataclass(frozen=True, eq=False)
class CategoryTask:
    items: Floats  # [row, attribute]
    category: Integers  # [row]: A, B or TRANSFER
    trained: Integers  # the rows that are in A or B
    blocks: int
    to_criterion: bool
    shuffled: bool

    def only_trained(self, errors: Floats) -> Floats:
        """Errors by [run, row], with no value for transfer items."""
        if len(self.trained) == len(self.category):
            return errors
        return np.ma.MaskedArray(errors, np.broadcast_to(self.category == TRANSFER, errors.shape))

    def for_every_row(self, value: Floats) -> Floats:
        return np.broadcast_to(value[:, None], (len(value), len(self.category)))


@lru_cache(maxsize=256)
def binary_task(experiment: Experiment) -> CategoryTask:
    return _task(experiment, binary=True)


@lru_cache(maxsize=256)
def continuous_task(experiment: Experiment) -> CategoryTask:
    return _task(experiment, binary=False)


def attribute_count(experiment: Experiment) -> int:
    return int(continuous_task(experiment).items.shape[1])


def _task(experiment: Experiment, *, binary: bool) -> CategoryTask:
    design = Table.design(experiment)
    category = read_categories(design)
    if A not in category or B not in category:
        raise ValueError("the design needs training items of both categories; write A and B in its 'category' column")
    return CategoryTask(
        items=read_attributes(experiment, design, design.key, binary=binary),
        category=category,
        trained=np.flatnonzero(category != TRANSFER),
        blocks=count_setting(experiment, "blocks", 16, MOST_BLOCKS),
        to_criterion=flag_setting(experiment, "to_criterion", False),
        shuffled=is_shuffled(experiment),
    )


def is_shuffled(experiment: Experiment) -> bool:
    return word_setting(experiment, "order", ["shuffled", "fixed"]) == "shuffled"


def read_categories(table: Table) -> Integers:
    labels = [folded(cell) for cell in table.cells("category")]
    for row, label in enumerate(labels):
        if label not in _CATEGORIES:
            raise table.bad_cell("category", row, "write A or B, or nothing for a transfer item")
    return np.array([_CATEGORIES[label] for label in labels], np.int64)


def read_attributes(experiment: Experiment, table: Table, labels: Sequence[str], *, binary: bool) -> Floats:
    """Values by [row, attribute]. Unless the settings list them, all columns but `labels` and the category count."""
    skipped = {"category", *map(folded, labels)}
    others = [name for name in table.columns if folded(name) not in skipped]
    names = columns_setting(experiment, "attributes", others)
    if not names:
        raise ValueError(f"{table.title} has no attribute columns; add some, or list them in the setting `attributes`")
    if binary:
        columns = [table.numbers(name, f"write 0 or 1, {_NOT_AN_ATTRIBUTE}", is_binary) for name in names]
    else:
        columns = [table.numbers(name, f"write a number, {_NOT_AN_ATTRIBUTE}") for name in names]
    return np.column_stack(columns)
