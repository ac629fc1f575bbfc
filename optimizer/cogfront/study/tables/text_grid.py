"""Reads CSV and TSV files."""

import csv
import io
import itertools
import re
from pathlib import Path

from cogfront.study.tables.grid import HEAD_ROWS, MOST_BYTES, Grid, check_size
from cogfront_adapter.errors import InputError
from cogfront_adapter.text_file import read_text

_DELIMITERS = "\t;,"  # a tie goes to the first, since commas may be decimal ones
_EXCEL_HINT = re.compile(r'"?sep=([,;|\t])"?(?=[\r\n])')


def read_text_grid(path: Path, delimiter: str | None) -> Grid:
    text = read_text(path, MOST_BYTES)
    lines = max(text.count("\n"), text.count("\r"), 1)
    check_size(str(path), lines, 0)
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], delimiter or hint[1]
    rows: list[list[str]] = []
    try:
        delimiter = delimiter or _delimiter(text[: 1 << 20])
        check_size(str(path), lines, text.count(delimiter) // lines + 1)
        rows.extend(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(rows) + 1}: cannot be split into cells ({error}). Look for a stray or unclosed quote."
        ) from None
    return Grid(str(path), rows, delimiter)


def _delimiter(head: str) -> str:
    """The one that splits the most lines in a row alike. csv.Sniffer is misled by titles and decimal commas."""
    lines = [line for line in re.sub(r'"[^"]*"', "x", head).splitlines() if line.strip(" ")][:HEAD_ROWS]

    def agreement(delimiter: str) -> int:
        runs = itertools.groupby(line.count(delimiter) for line in lines)
        return max((len(list(run)) for width, run in runs if width), default=0)

    best = max(_DELIMITERS, key=agreement)
    return best if agreement(best) else ","
