"""front.csv and history.csv."""

import csv
import io
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cogfront.report.findings import Findings

Row = dict[str, object]
NOTE_COLUMN = "study.note"  # no criterion has a dot in its name


def front_table(findings: Findings) -> tuple[list[str], list[Row]]:
    names = [criterion.name for criterion in findings.study.criteria]
    errors = [f"{name}.se" for name in names]
    plans = [theory.plan for theory in findings.theories if theory.plan]
    parameters = dict.fromkeys(f"param.{column}" for plan in plans for column in plan.space.columns)
    rows: list[Row] = []
    for theory in findings.scored:
        assert theory.plan
        front = theory.front
        for member in range(len(front)):
            row: Row = {"theory": theory.name, "global": bool(theory.on_global_front[member])}
            row |= zip(names, front.scores[member].tolist(), strict=True)
            row |= zip(errors, front.errors[member].tolist(), strict=True)
            row["completed"] = float(front.completed[member])
            row |= {f"param.{name}": value for name, value in theory.plan.space.shown(front.genotypes[member]).items()}
            rows.append(row)
    return with_notices(["theory", "global", *names, *errors, "completed", *parameters], rows, findings.notices)


def history_table(findings: Findings) -> tuple[list[str], list[Row]]:
    study = findings.study
    columns = [
        "theory",
        "round",
        "stage",
        "evaluations",
        "count",
        *(study.criteria[k].name for k in study.front_columns),
    ]
    rows: list[Row] = [
        dict(zip(columns, (theory.name, *row[:4], *row.best.tolist()), strict=True))
        for theory in findings.theories
        for row in theory.history
    ]
    return with_notices(columns, rows, findings.notices)


def with_notices(columns: list[str], rows: list[Row], notices: Sequence[str]) -> tuple[list[str], list[Row]]:
    """As a last column, which a CSV reader takes in its stride and which stays with any row that is copied."""
    if not notices:
        return columns, rows
    note = {NOTE_COLUMN: " ".join(notices)}
    return [*columns, NOTE_COLUMN], [row | note for row in rows]


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    write_whole(path, csv_text(columns, rows).encode())


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def write_whole(path: Path, content: bytes) -> None:
    """A reader, another writer or a crash never leaves half a file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        text = value.replace("\r\n", "\n").replace("\r", "\n")  # a lone return would start a new row, unquoted
        return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text  # or a spreadsheet would run it
    return value
