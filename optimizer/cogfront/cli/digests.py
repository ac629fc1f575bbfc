"""Prints what a set of fits, a prediction, an estimate or a verification came to."""

from collections.abc import Callable
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

from cogfront.api.outcomes import Result, Stopped, Summary
from cogfront.cli.summary import plain_console, print_summary
from cogfront.compare.digest import Digest
from cogfront.report.tables.table import numeric_columns
from cogfront_adapter.errors import CogfrontError

_MOST_ROWS = 60


def show(obtain: Callable[[], Summary], export: Path | None = None) -> None:
    """If a theory stopped, the command fails only after showing what the others came to."""
    stopped = None
    try:
        summary = obtain()
    except Stopped as error:
        summary, stopped = error.result, error
    except KeyboardInterrupt:
        raise CogfrontError("interrupted. The same command resumes it.") from None
    if export:
        print(f"Exported {len(summary.export(export))} files to {export}")
    if isinstance(summary, Result):
        print_summary(summary.findings, summary.verdict, summary.folder)
    else:
        print_digest(summary.digest, summary.folder)
    if stopped:
        raise stopped


def print_digest(digest: Digest, written: Path | None, the_rest: str = "its CSV file has them all") -> None:
    console = plain_console()
    for notice in digest.notices:
        console.print(notice, soft_wrap=True)
    for table in (digest.tables[name] for name in digest.printed if name in digest.tables):
        header, cells = table.grid()
        shown = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for heading, numeric in zip(header, numeric_columns(cells), strict=True):
            shown.add_column(Text(heading), overflow="fold", justify="right" if numeric else "left")
        for row in cells[:_MOST_ROWS]:
            shown.add_row(*(Text(cell.text, "bold" * cell.strong) for cell in row))
        cut = f" (the first {_MOST_ROWS} of {len(cells):,} rows; {the_rest})" * (len(cells) > _MOST_ROWS)
        console.print(table.title + cut, shown)
    console.print(digest.headline, style="bold", soft_wrap=True)
    for line in digest.method:
        console.print(f"  {line}", soft_wrap=True)
    for line in digest.warnings:
        console.print(f"Warning: {line}", style="yellow", soft_wrap=True)
    if written:
        console.print(f"Results are in {written}", soft_wrap=True)
