"""Reads the column that says whose row each is."""

from cogfront.study.tables.cells import SUMMARY_WORDS
from cogfront.study.tables.table import DataTable
from cogfront_proto.arrays import Integers


def read_participant_column(table: DataTable, column: int) -> tuple[dict[str, str], Integers]:
    """Each participant's label with their name, in natural order, and each row's index among them."""
    names, indices = table.groups(column)
    for index, label in enumerate(names):
        # SD could well be someone's initials.
        if label.rstrip(":") in SUMMARY_WORDS - {"sd"} and not table.is_exact(column):
            problem = "looks like a summary, not a participant. Remove the row, or leave it out with `exclude`"
            table.refuse(indices == index, column, problem)
    return names, indices
