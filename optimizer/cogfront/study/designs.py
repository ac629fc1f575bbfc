"""Reads an experiment's design."""

import csv
import io
from pathlib import Path
from typing import Any

from cogfront.study.study import Design
from cogfront_adapter.experiment import Columns
from cogfront_adapter.text_file import read_text
from cogfront_adapter.toml_file import Table, check_table


class ExperimentEntry(Table):
    design: str
    key: list[str] | None = None
    settings: dict[str, Any] = {}
    tables: dict[str, str] = {}


def read_columns(path: Path) -> Columns:
    def cell(text: str) -> Any:
        for kind in (int, float):
            try:
                return kind(text)
            except ValueError:
                pass
        return text or None

    header, *rows = csv.reader(io.StringIO(read_text(path, 1 << 28)))
    return {name: [cell(row[index]) for row in rows] for index, name in enumerate(header)}


def read_design(entry: ExperimentEntry, folder: Path, place: str) -> Design:
    design = read_columns(folder / entry.design)
    tables = {name: read_columns(folder / path) for name, path in entry.tables.items()}
    content = {"design": design, "key": entry.key or list(design)[:1], "settings": entry.settings, "tables": tables}
    return check_table(content, Design, place)
