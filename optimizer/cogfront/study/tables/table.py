"""A table as a study sees it: named columns and chosen rows, read as numbers, labels or a model's cells."""

import copy
import math
import re
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from cogfront.study.tables import cells
from cogfront.study.tables.cells import Ambiguous, Cell, NotANumber, Notation, folded, written
from cogfront.study.tables.options import Between, ReadOptions
from cogfront.study.tables.sheet import Sheet
from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.parameters import Option
from cogfront_proto.arrays import Flags, Floats, Integers

_Meaning = TypeVar("_Meaning")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]$")


class Source(NamedTuple):
    """Equal for two mentions of one table."""

    files: Hashable
    sheet: str


class DataTable:
    """A row is an index among the chosen rows, and a column an index into `headings`."""

    def __init__(self, sheet: Sheet, options: ReadOptions, source: Source) -> None:
        self.name, self.source, self._sheet = sheet.name, source, sheet
        self._rows: Integers = np.arange(sheet.length)
        self._notation = Notation(options.decimal, stated=True) if options.decimal else sheet.notation
        self._missing = {cells.label(one, Notation()) for one in options.missing}
        self._name_columns(list(sheet.headings))
        renamed = {self.find(old): new for old, new in options.rename.items()}
        self._name_columns([renamed.get(index, heading) for index, heading in enumerate(self.headings)])
        self._exact = set(map(self.find, options.text))
        self.ignored = set(map(self.find, options.ignore))
        self.filtered_by = set(map(self.find, [*options.where, *options.exclude]))
        chosen = [(name, condition, True) for name, condition in options.where.items()]
        chosen += [(name, condition, False) for name, condition in options.exclude.items()]
        # Ranges come last, so that a row of units can be excluded before its cells are read as numbers.
        whole = copy.copy(self)
        for name, condition, keep in sorted(chosen, key=lambda one: isinstance(one[1], Between)):
            if isinstance(condition, Between):
                numbers = self.numbers(self.find(name))
                matches = (numbers >= condition.min) & (numbers <= condition.max)
            else:
                matches = whole.holds(self.find(name), condition)[self._rows]
            self._rows = self._rows[matches == keep]
        if not len(self):
            raise InputError(f"{self.name}: no row is left by `where` and `exclude`. Loosen them.")

    def _name_columns(self, headings: list[str]) -> None:
        self.headings = headings
        self._by_name: dict[str, list[int]] = {}
        for index, heading in enumerate(headings):
            if heading:
                self._by_name.setdefault(folded(heading), []).append(index)

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, rows: Integers | Flags) -> "DataTable":
        part = copy.copy(self)
        part._rows = self._rows[rows]
        return part

    def has(self, name: str) -> bool:
        return folded(name) in self._by_name

    def find(self, name: str) -> int:
        found = self._by_name.get(folded(name), [])
        if len(found) > 1:  # N and n may both be meant
            found = [index for index in found if self.headings[index] == name] or found
        if len(found) > 1:
            raise InputError(f"{self.name}: columns {found[0] + 1} and {found[1] + 1} are both {name!r}. Rename one.")
        if not found:
            hint = " If the columns are not split properly, set `delimiter`." * (len(self.headings) == 1)
            raise InputError(f"{self.name}: has no column {name!r}. {suggest(name, filter(None, self.headings))}{hint}")
        return found[0]

    def is_exact(self, column: int) -> bool:
        return column in self._exact

    def text(self, row: int, column: int) -> str:
        return written(self._sheet.cell(self._rows[row], column))

    def place(self, row: int) -> str:
        return self._sheet.place(self._rows[row])

    def bad_cell(self, row: int, column: int, problem: str) -> InputError:
        text = self.text(row, column)
        shown = f"{text!r:.60}" if text else "the empty cell"
        return InputError(f"{self.place(row)}, column {self.headings[column]!r}: {shown} {problem}.")

    def refuse(self, bad: Flags, column: int, problem: str) -> None:
        if bad.any():
            raise self.bad_cell(int(bad.argmax()), column, problem)

    def refuse_spreadsheet_errors(self, column: int) -> None:
        broken = self.each(column, lambda cell: isinstance(cell, str) and bool(_SPREADSHEET_ERROR.match(cell)), bool)
        self.refuse(broken, column, "is a spreadsheet's error. Correct it, and save the file from the spreadsheet")

    def _distinct(self, column: int) -> tuple[list[Cell], Integers]:
        distinct, codes = self._sheet.coded(column)
        if len(self) == self._sheet.length:
            return distinct, codes[self._rows]
        used, codes = np.unique(codes[self._rows], return_inverse=True)
        return [distinct[code] for code in used.tolist()], codes

    def each(self, column: int, meaning: Callable[[Cell], _Meaning], dtype: type = object) -> Any:
        distinct, codes = self._distinct(column)
        return np.array([meaning(cell) for cell in distinct], dtype)[codes]

    def _number(self, cell: Cell) -> float:
        return math.nan if self._is_stated_missing(cell) else cells.number(cell, self._notation)

    def _is_stated_missing(self, cell: Cell) -> bool:
        return bool(self._missing) and cells.label(cell, self._notation) in self._missing

    def is_missing(self, column: int) -> Flags:
        absent = {""} if self.is_exact(column) else cells.MISSING_TEXT
        flags: Flags = self.each(column, lambda cell: written(cell) in absent or self._is_stated_missing(cell), bool)
        return flags

    def numbers(self, column: int, fix: str = "Correct it, empty it, or list it in `missing`") -> Floats:
        """NaN stands for "not measured"."""
        distinct, codes = self._distinct(column)
        if not self._missing and (plain := cells.plain_numbers(distinct, self._notation)):
            return np.array(plain)[codes]
        values: list[float] = []
        try:
            values.extend(map(self._number, distinct))
        except (NotANumber, Ambiguous) as error:
            problem = f"{error}. {fix}" if isinstance(error, NotANumber) else str(error)
            raise self.bad_cell(int((codes == len(values)).argmax()), column, problem) from None
        numbers = np.array(values)
        percent = np.array([isinstance(cell, str) and "%" in cell for cell in distinct])
        if percent.any():
            bare = ~percent & (np.abs(numbers) > 0)
            self.refuse(bare[codes], column, "has no % sign, though other cells in the column do. Write them all alike")
        return numbers[codes]

    def labels(self, column: int, *, exact: bool = False) -> list[str]:
        """Cells in the form in which they are compared."""
        distinct, codes = self._distinct(column)
        if exact or self.is_exact(column):
            labels = list(map(written, distinct))
        else:
            labels = [cells.label(cell, self._notation) for cell in distinct]
            spellings: dict[str, str] = {}
            for code, (likeness, own) in enumerate(map(cells.likeness, distinct, labels)):
                if (other := spellings.setdefault(likeness, own)) != own:
                    fix = "Write them alike, or list the column in `text`"
                    self.refuse(codes == code, column, f"may or may not be the same as {other!r:.60}. {fix}")
        result: list[str] = np.array(labels, object)[codes].tolist()
        return result

    def holds(self, column: int, values: Iterable[Option]) -> Flags:
        """Which rows hold one of the values. A value that no row holds is taken for a slip."""
        labels = self.labels(column)
        present, wanted = set(labels), set()
        for value in values:
            text = written(value)
            forms = (
                [text] if self.is_exact(column) else [cells.label(text, one) for one in (Notation(), self._notation)]
            )
            if not (found := [form for form in forms if form in present]):
                known = dict.fromkeys(map(written, self._distinct(column)[0][:1000]))
                raise InputError(
                    f"{self.name}: no row has {value!r} in the column {self.headings[column]!r}. {suggest(text, known)}"
                )
            wanted.add(found[0])
        return np.fromiter(map(wanted.__contains__, labels), bool, len(labels))

    def groups(self, column: int) -> tuple[dict[str, str], Integers]:
        """The column's labels in natural order, each with a spelling to show, and each row's index among them."""
        self.refuse_spreadsheet_errors(column)
        self.refuse(self.is_missing(column), column, "must name what the row belongs to. Fill it in")
        labels = self.labels(column)
        order = {label: index for index, label in enumerate(sorted(set(labels), key=cells.natural_order))}
        indices = np.fromiter(map(order.__getitem__, labels), np.int64, len(labels))
        shown: dict[str, str] = {}
        for row in np.unique(self._distinct(column)[1], return_index=True)[1].tolist():
            text = self.text(row, column)
            shown[labels[row]] = min(text, shown.get(labels[row], text))
        return {label: shown[label] for label in order}, indices

    def values(self, column: int, *, names_rows: bool = False, is_key: bool = False) -> list[Any]:
        """Cells as a model gets them: all numbers or all text, with None where one is missing."""
        distinct, codes = self._distinct(column)
        texts = list(map(written, distinct))
        self.refuse_spreadsheet_errors(column)
        if not self.is_exact(column) and not any(map(cells.is_code, texts)):
            kinds = set(map(self._kind, distinct))
            if "number" in kinds and not (names_rows and "text" in kinds):
                numbers = self.numbers(column, "The column holds numbers too. Correct it, or list the column in `text`")
                whole = bool(((np.nan_to_num(numbers) % 1 == 0) & ~(np.abs(numbers) >= 2**53)).all())
                return [None if value != value else int(value) if whole else value for value in numbers.tolist()]
        if is_key and not self.is_exact(column):  # what is matched as one label reaches the model as one
            by_use = sorted(zip(np.bincount(codes).tolist(), texts, strict=True))
            commonest = {folded(text): text for _, text in by_use}
            texts = [commonest[folded(text)] for text in texts]
        absent = (np.array(texts, object) == "")[codes] if names_rows else self.is_missing(column)
        result: list[Any] = np.where(absent, np.array(None), np.array(texts, object)[codes]).tolist()
        return result

    def _kind(self, cell: Cell) -> str:
        try:
            return "missing" if math.isnan(self._number(cell)) else "number"
        except ValueError as error:
            return "number" if isinstance(error, Ambiguous) else "text"
