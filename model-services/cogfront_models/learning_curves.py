"""An experiment on learning curves: a design with a row for each problem and block, and a table of stimuli."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cogfront_adapter import Experiment
from cogfront_models.category_task import MOST_BLOCKS, TRANSFER, is_shuffled, read_attributes, read_categories
from cogfront_models.reading import Floats, Integers, Table, count_setting, folded

_NAME_COLUMNS = ("stimulus", "stim", "item", "id", "name")
_MOST_REPEATS = 1000


class Problem(NamedTuple):
    """One category structure, learnt from scratch."""

    stimuli: Floats  # [distinct stimulus, attribute]
    shown: Integers  # the stimulus on each trial of a pass
    category: Integers  # and its category
    repeats: int  # passes in a block
    split_blocks: int  # in this many first blocks, each pass is shuffled by itself
    shuffled: bool
    rows: Integers  # the design's rows for this problem
    block_of_row: Integers  # from 0


@lru_cache(maxsize=256)
def problems(experiment: Experiment) -> list[Problem]:
    if "stimuli" not in experiment.tables:
        raise ValueError('learning curves need a table of stimuli; add `tables = { stimuli = "stimuli.csv" }`')
    design, table = Table.design(experiment), Table("the table 'stimuli'", experiment.tables["stimuli"])
    fix = f"write a whole number from 1 to {MOST_BLOCKS}"
    block = design.numbers("block", fix, lambda value: value.is_integer() and 1 <= value <= MOST_BLOCKS)
    naming = [name for name in design.key if folded(name) != "block"]
    members = _rows_by_label(table, naming)
    category = read_categories(table)
    values = read_attributes(experiment, table, [*naming, *_NAME_COLUMNS], binary=False)
    schedule = (
        count_setting(experiment, "repeats", 1, _MOST_REPEATS),
        count_setting(experiment, "split_blocks", 0, MOST_BLOCKS, least=0),
        is_shuffled(experiment),
    )
    found = []
    for label, rows in _rows_by_label(design, naming).items():
        trained = [row for row in members[label] if category[row] != TRANSFER]
        if not trained:
            raise design.bad_cell([*naming, "block"][0], rows[0], f"give it stimuli in A or B in {table.title}")
        stimuli, shown = np.unique(values[trained], axis=0, return_inverse=True)
        blocks = block[rows].astype(np.int64) - 1
        found.append(Problem(stimuli, shown.ravel(), category[trained], *schedule, np.array(rows), blocks))
    return found


def _rows_by_label(table: Table, names: list[str]) -> dict[object, list[int]]:
    rows: dict[object, list[int]] = defaultdict(list)
    for row, label in enumerate(table.labels(names)):
        rows[label].append(row)
    return rows
