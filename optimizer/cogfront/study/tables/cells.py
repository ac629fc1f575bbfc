"""What one cell means, as a number or as a label."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

Cell = str | float  # a float comes only from a workbook or a data frame

MISSING_TEXT = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL"})
_MISSING_NUMBER = frozenset({*map(str.casefold, MISSING_TEXT), "n.a.", ".", "-", "--", "–", "—"})
_TRUTH = {"true": 1.0, "false": 0.0}
SUMMARY_WORDS = frozenset({"total", "totals", "grand total", "sum", "mean", "means", "average", "avg", "median", "sd"})

_PLAIN = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.ASCII)
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{separators}]\d{{3}})+([{mark}]\d*)?", re.ASCII)
    for mark, separators in ((".", ", '’"), (",", ". '’"))
}
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_SURE_FRACTION = {
    mark: re.compile(
        rf"^ *[+−-]?(?!{_EITHER.pattern}[ %]*$)\d*[{mark}]\d+([eE][+-]?\d+)?[ %]*$", re.ASCII | re.MULTILINE
    )
    for mark in ".,"
}
_PADDED = re.compile(r"0\d+", re.ASCII)
_EXACT_DIGITS = 15
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"))


class NotANumber(ValueError):
    pass


class Ambiguous(ValueError):
    pass


class Notation(NamedTuple):
    """How a table writes numbers. Unless the study has stated the mark, what could be read two ways is refused."""

    mark: str = "."
    stated: bool = False
    sure: bool = True  # that the mark in a number like 1.234 is a decimal one


def notation_shown_by(cells: Iterable[Cell], delimiter: str) -> Notation:
    """Spreadsheets that write decimal commas separate their columns with something else."""
    if delimiter in (",", ""):
        return Notation()
    text = "\n".join(map(str, cells))
    marks = {mark for mark, pattern in _SURE_FRACTION.items() if mark in text and pattern.search(text)}
    if marks == {","}:
        return Notation(",")
    return Notation(sure=marks == {"."} or (not marks and delimiter != ";"))


def written(cell: Cell | bool) -> str:
    """A cell as text, without the spaces around it."""
    if not isinstance(cell, str):
        return str(int(cell)) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else str(cell)
    return (cell if cell.isascii() else unicodedata.normalize("NFC", cell).translate(_INVISIBLE)).strip()


def folded(cell: Cell) -> str:
    """A cell or a name, without the case and spaces that mean nothing."""
    return " ".join(written(cell).casefold().split())


def number(cell: Cell, notation: Notation) -> float:
    """NaN stands for "not measured". Raises NotANumber or Ambiguous, whose text finishes a sentence about the cell."""
    if isinstance(cell, str) and not (notation.mark == "." and notation.sure and _PLAIN.fullmatch(cell)):
        text = folded(cell).replace("−", "-")
        if text in _MISSING_NUMBER or text in _TRUTH:
            return _TRUTH.get(text, math.nan)
        digits = _plain_digits(text.removesuffix("%").rstrip(), notation)
        if text.endswith("%"):
            # Shifting the exponent gives exactly the number that 0.97 does, which dividing 97 by 100 need not.
            mantissa, _, exponent = digits.partition("e")
            digits = f"{mantissa}e{int(exponent[:9] or 0) - 2}"
        cell = digits
    if math.isinf(value := float(cell)):
        raise NotANumber("is not a finite number")
    return value


def plain_numbers(cells: list[Cell], notation: Notation) -> list[float] | None:
    """`number` for a whole column at once, or None if any cell needs a closer look."""
    text = "".join([cell for cell in cells if isinstance(cell, str) and cell not in MISSING_TEXT])
    if not notation.sure or not re.fullmatch(f"[0-9{notation.mark}-]*", text):
        return None
    try:
        values = [
            cell if not isinstance(cell, str) else math.nan if cell in MISSING_TEXT else float(cell.replace(",", "."))
            for cell in cells
        ]
    except ValueError:
        return None
    return None if any(map(math.isinf, values)) else values


def _plain_digits(text: str, notation: Notation) -> str:
    other = "," if notation.mark == "." else "."
    if _EITHER.fullmatch(text) and not notation.stated and (other in text or not notation.sure):
        raise Ambiguous(
            f"could be {text.replace(',', '.')} or {re.sub('[.,]', '', text)}. Say which mark is the decimal one, with "
            'decimal = "." or decimal = ","'
        )
    if other not in text and _PLAIN.fullmatch(plain := text.replace(",", ".")):
        return plain
    if _GROUPED[notation.mark].fullmatch(text):
        return re.sub(f"[{other} '’]", "", text).replace(",", ".")
    if _PLAIN.fullmatch(text.replace(",", ".")) or _GROUPED[other].fullmatch(text):
        raise Ambiguous(
            f'has "{other}" for a decimal mark, where "{notation.mark}" is expected. Use one mark throughout the '
            f'file, and state it with decimal = "{other}"'
        )
    raise NotANumber("is not a number")


def is_code(text: str) -> bool:
    """Whether these digits would lose something as a number: 007, or a very long identifier."""
    return bool(_PADDED.fullmatch(text)) or (text.isdecimal() and len(text) > _EXACT_DIGITS)


def label(cell: Cell, notation: Notation) -> str:
    """The form in which cells are compared: E1 is e1 and 1.0 is 1, but 01 is not 1."""
    text = folded(cell)
    if text[:1].isalpha() and text not in _TRUTH:
        return text
    try:
        return text if is_code(text) or math.isnan(value := number(cell, notation)) else written(value)
    except ValueError:
        return text


def likeness(cell: Cell, its_label: str) -> tuple[str, str]:
    """A form that 01 and 1, 1.1 and 1.10, or "easy" and "easy." share, and the spelling that tells them apart."""
    if its_label[:1].isdigit() and folded(cell) not in _TRUTH:
        return its_label.lstrip("0") if its_label.isdigit() else its_label, re.sub(r"[.,]0+$", "", folded(cell))
    return unicodedata.normalize("NFKC", its_label).rstrip(".") or its_label, its_label


def natural_order(text: str) -> tuple[list[tuple[int, str]], str]:
    """A sort key that puts p2 before p10."""
    parts = re.split(r"([0-9]+)", text.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else (0, part) for i, part in enumerate(parts)], text
