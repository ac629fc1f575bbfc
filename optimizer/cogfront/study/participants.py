"""Reads the column that says whose row each is."""

from cogfront.study.tables.cells import SUMMARY_WORDS, folded
from cogfront.study.tables.table import DataTable
from cogfront_proto.arrays import Integers


def read_participant_column(table: DataTable, column: int) -> tuple[dict[str, str], Integers]:
    """Each participant's label with their name, in natural order, and each row's index among them."""
    refuse_summary_rows(table, column)
    return table.groups(column)


def refuse_summary_rows(table: DataTable, column: int) -> None:
    if not table.is_exact(column):
        words = SUMMARY_WORDS - {"sd"}  # which could well be someone's initials
        summaries = table.each(column, lambda cell: folded(cell).rstrip(":") in words, bool)
        problem = "looks like a summary of other rows. Remove the row, leave it out with `exclude` or, if it is real,"
        table.refuse(summaries, column, f"{problem} list the column in `text`")
