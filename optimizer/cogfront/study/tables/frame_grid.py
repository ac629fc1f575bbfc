"""Reads a pandas DataFrame or a dict of columns, without importing pandas."""

import math
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from cogfront.study.tables.cells import Cell
from cogfront.study.tables.grid import Grid, check_size
from cogfront_adapter.errors import InputError


def read_frame_grid(frame: Any) -> Grid:
    name = "the table of columns" if isinstance(frame, Mapping) else "the data frame"
    if not isinstance(frame, Mapping) and any(level is not None for level in frame.index.names):
        frame = frame.reset_index(
            [one for one in frame.index.names if one not in (None, *getattr(frame, "columns", ()))]
        )
    columns = list(frame.items())
    for heading, column in columns:
        if isinstance(column, str | bytes | Mapping | set) or not isinstance(column, Collection):
            raise InputError(f"{name}: the column {heading!r} must be a list of cells, not {column!r:.40}.")
        if len(column) != len(columns[0][1]):
            raise InputError(
                f"{name}: the column {heading!r} has {len(column)} cells, but {columns[0][0]!r} has "
                f"{len(columns[0][1])}. Make them equally long."
            )
    check_size(name, len(columns[0][1]) if columns else 0, len(columns))
    cells = (map(_cell, column.tolist() if hasattr(column, "tolist") else column) for _, column in columns)
    return Grid(name, [[str(heading) for heading, _ in columns], *zip(*cells, strict=True)], is_frame=True)


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, int | Integral):
        return float(value) if abs(int(value)) < 2**53 else str(value)
    if isinstance(value, float | Real):
        return "" if math.isnan(value) else float(value)
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)
