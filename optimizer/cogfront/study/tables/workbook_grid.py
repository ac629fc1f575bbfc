"""Reads a sheet of an xlsx workbook."""

import io
import itertools
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cogfront.study.tables.cells import Cell, folded
from cogfront.study.tables.grid import MOST_BYTES, Grid, check_size
from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.text_file import read_bytes

_MOST_UNPACKED_BYTES = 4 * MOST_BYTES
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_ERROR = re.compile(rb' t="e"[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>([^<]*)')
_UNCOMPUTED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_ADDRESS = re.compile(rb' r="([A-Z]+)(\d+)"')
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, EOFError)


def read_workbook_grids(path: Path, sheet: str | None) -> list[Grid]:
    """The named sheet, or else every visible one that has content."""
    content = read_bytes(path, MOST_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise InputError(f"{path}: unpacks to more than {_MOST_UNPACKED_BYTES >> 20} MB. Save it as CSV.")
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
            if sheet is None:
                names = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]
            elif not (names := [one.name for one in sheets if folded(one.name) == folded(sheet)]):
                raise InputError(f"{path}: has no sheet {sheet!r}. {suggest(sheet, (one.name for one in sheets))}")
            grids = [_read_sheet(path, book, name, _sheet_xml(archive, name)) for name in names]
            return [grid for grid in grids if grid.rows] or [grids[0]]
    except (*_DAMAGE, OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read as a workbook ({error}). Save it again as .xlsx or CSV.") from None


def _read_sheet(path: Path, book: CalamineWorkbook, sheet: str, xml: bytes) -> Grid:
    name = f"{path}, sheet {sheet!r}"
    check_size(name, *_extent(xml))
    cells = book.get_sheet_by_name(sheet, load_merged_cells=True)
    rows: list[list[Any]] = cells.to_python(skip_empty_area=False)
    if set(map(type, itertools.chain.from_iterable(rows))) - {float, str}:
        rows = [[cell if type(cell) in (float, str) else _other_cell(cell) for cell in row] for row in rows]
    _mark_unreadable(rows, xml)
    for (top, left), (bottom, _) in cells.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return Grid(name, rows, sheet=sheet)


def _sheet_xml(archive: zipfile.ZipFile, sheet: str) -> bytes:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    links = {one.get("name"): link for one in sheets for key, link in one.items() if key.endswith("}id")}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {one.get("Id"): one.attrib["Target"] for one in relations}[links[sheet]]
    return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")


def _extent(xml: bytes) -> tuple[int, int]:
    """calamine lays out every cell up to the farthest, so one stray entry could take all the memory there is."""
    stated = _EXTENT.search(xml, 0, 4096)
    corners = [(stated[1], stated[2])] if stated else _ADDRESS.findall(xml) or [(b"A", b"1")]
    return max(int(row) for _, row in corners), 1 + max(map(_column_index, {column for column, _ in corners}))


def _mark_unreadable(rows: list[list[Any]], xml: bytes) -> None:
    """calamine gives #DIV/0!, and a formula with no stored result, as an empty cell, which means "not measured"."""
    for match in (*_ERROR.finditer(xml), *_UNCOMPUTED.finditer(xml)):
        tag = xml[xml.rfind(b"<c ", 0, match.start()) : match.end()]
        if (address := _ADDRESS.search(tag)) and b't="str"' not in tag:
            row, column = int(address[2]) - 1, _column_index(address[1])
            rows.extend([""] * len(rows[0] if rows else "") for _ in range(row + 1 - len(rows)))
            for cells in rows if column >= len(rows[0]) else ():
                cells.extend([""] * (column + 1 - len(cells)))
            rows[row][column] = match[1].decode() if match.groups() else "#UNCALCULATED!"


def _column_index(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _other_cell(cell: object) -> Cell:
    if isinstance(cell, bool):
        return str(cell).upper()
    return float(cell) if isinstance(cell, int) else str(cell)
