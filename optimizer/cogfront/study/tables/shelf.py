"""Opens the tables of one study, reading each file once."""

import glob
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any

from cogfront.study.tables.cells import folded, natural_order
from cogfront.study.tables.frame_grid import read_frame_grid
from cogfront.study.tables.grid import Grid, check_size
from cogfront.study.tables.options import ReadOptions
from cogfront.study.tables.sheet import Sheet
from cogfront.study.tables.table import DataTable, Source
from cogfront.study.tables.text_grid import read_text_grid
from cogfront_adapter.errors import InputError

MOST_FILES = 10_000
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".sav", ".mat", ".rds", ".rdata", ".parquet", ".json", ".zip")


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._grids: dict[Hashable, list[Grid]] = {}
        self._sheets: dict[Hashable, Sheet] = {}

    def identity(self, source: Any) -> Hashable:
        """Equal for two mentions of one file or frame."""
        return tuple(path.resolve() for path in self._paths(source)) if isinstance(source, str) else id(source)

    def open(self, source: Any, options: ReadOptions, wanted: Collection[str] = ()) -> DataTable:
        """`wanted` names columns that the table should have, which tells its header from a title."""
        original = {folded(new): old for old, new in options.rename.items()}
        wanted = [original.get(folded(name), name) for name in wanted]
        parts = self._paths(source) if isinstance(source, str) else [source]
        sheets, rows = [], 0
        for part in parts:
            sheets.append(self._sheet(part, options, wanted))
            check_size(f"{source}" if len(parts) > 1 else sheets[0].name, rows := rows + sheets[-1].length, 1)
        sheet = sheets[0]
        if isinstance(source, str) and parts != [self._folder / source]:
            if (key := tuple(sheets)) not in self._sheets:
                stems = [path.name.removesuffix(".gz").rsplit(".", 1)[0] for path in parts]
                names = stems if len(set(stems)) == len(stems) else [self._relative(path) for path in parts]
                self._sheets[key] = Sheet.stacked(str(self._folder / source), dict(zip(names, sheets, strict=True)))
            sheet = self._sheets[key]
        return DataTable(sheet, options, Source(self.identity(source), sheets[0].tab))

    def _relative(self, path: Path) -> str:
        return str(path.relative_to(self._folder) if path.is_relative_to(self._folder) else path)

    def _paths(self, source: str) -> list[Path]:
        if any(character < " " for character in source):
            raise InputError(f"the path {source!r} holds a control character. Write it with forward slashes.")
        if "*" not in source:
            return [self._folder / source]
        pattern = "*".join(map(glob.escape, source.split("*")))
        found = sorted(glob.glob(pattern, root_dir=self._folder), key=natural_order)  # noqa: PTH207
        # Excel keeps a lock file beside each open workbook.
        paths = [self._folder / name for name in found if not Path(name).name.startswith("~$")]
        if not 0 < len(paths) <= MOST_FILES:
            raise InputError(
                f"{self._folder / source}: matches {len(paths):,} files, but must match 1 to {MOST_FILES:,}."
            )
        return paths

    def _sheet(self, source: Any, options: ReadOptions, wanted: Collection[str]) -> Sheet:
        key = (source if isinstance(source, Path) else id(source), options.sheet, options.delimiter)
        if key not in self._grids:
            self._grids[key] = _read_grids(source, options)
        grids = self._grids[key]
        # A sheet of notes, which names none of the wanted columns, is no rival.
        grid, *rivals = grids if len(grids) == 1 else [one for one in grids if one.mentions(wanted)] or grids
        if rivals:
            names = ", ".join(one.sheet for one in grids)
            raise InputError(f"{source}: has several sheets. Choose one with `sheet`: {names}.")
        header = options.header_row - 1 if options.header_row and not grid.is_frame else grid.find_header(wanted)
        if (grid, header) not in self._sheets:
            self._sheets[grid, header] = Sheet.under_header(grid, header)
        return self._sheets[grid, header]


def _read_grids(source: Any, options: ReadOptions) -> list[Grid]:
    suffix = source.suffix.lower() if isinstance(source, Path) else None
    if suffix in (".xlsx", ".xlsm"):
        from cogfront.study.tables.workbook_grid import read_workbook_grids

        return read_workbook_grids(source, options.sheet)
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{source}: a {suffix} file cannot be read. Save it as .xlsx or CSV.")
    if options.sheet is not None:
        raise InputError("only an .xlsx workbook has sheets. Remove `sheet`.")
    return [read_frame_grid(source) if suffix is None else read_text_grid(source, options.delimiter)]
