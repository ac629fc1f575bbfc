"""Reads a TOML file into checked tables, with errors that name the place and the fix."""

import ast
import math
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.parameters import Choice, Integer, Option, Parameter, Real, Simplex
from cogfront_adapter.text_file import read_text

_MOST_BYTES = 4 << 20
_MOST_DEPTH = 30


class Table(BaseModel):
    """A TOML table in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="wrap")
    @classmethod
    def _refuse_slips(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        written = given if isinstance(given, dict) else {}
        for key in written:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r:.110}. {suggest(str(key), cls.model_fields)}")
        table = validate(given)
        for key, value in written.items():
            if isinstance(value, bool) and type(getattr(table, key)) in (int, float):
                raise ValueError(f"{key} must be a number, not {str(value).lower()}.")
        return table


class ParameterTable(Table):
    """A parameter as it is written in a model file or a study."""

    min: float | None = None
    max: float | None = None
    step: float | None = None
    log: bool = False
    integer: bool = False
    choices: list[Option] | None = None
    simplex: int | None = None
    default: Option | list[float] | None = None
    limits: tuple[float, float] = (-math.inf, math.inf)

    def parameter(self) -> Parameter:
        """Raises ValueError if the keys do not fit together."""
        default: Any = self.default
        for kind in ("choices", "simplex"):
            if kind in self.model_fields_set and (extra := self.model_fields_set - {kind, "default"}):
                raise ValueError(f"{kind} cannot be used with {min(extra)}; remove one")
        if self.choices is not None:
            return Choice(self.choices, default=default)
        if self.default is not None and not isinstance(self.default, int | float if self.simplex is None else list):
            raise ValueError(f"the default must be {'a number' if self.simplex is None else 'a list of weights'}")
        if self.simplex is not None:
            return Simplex(self.simplex, default=default)
        kind_of_number = Integer if self.integer else Real
        return kind_of_number(self.min, self.max, step=self.step, log=self.log, default=default, limits=self.limits)


Checked = TypeVar("Checked", bound=BaseModel)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of an error from within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_toml(path: Path, table: type[Checked]) -> Checked:
    text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", read_text(path, _MOST_BYTES)))
    try:
        content = tomllib.loads(text)
        _refuse_extremes(content, 0)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not valid TOML: {error}.{_syntax_hint(text, str(error))}") from None
    return check_table(content, table, str(path))


def _refuse_extremes(value: object, depth: int) -> None:
    if depth > _MOST_DEPTH:
        raise ValueError(f"tables and lists are nested more than {_MOST_DEPTH} deep")
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise ValueError(f"the whole number {value!r:.30} does not fit in 64 bits")
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _refuse_extremes(inner, depth + 1)


def _syntax_hint(text: str, error: str) -> str:
    number = re.search(r"at line (\d+)", error)
    if not number:
        return " Look for an unclosed quote or bracket." * ("end of document" in error)
    line = text.split("\n")[int(number[1]) - 1]
    hint = 'Write key = value, with text in straight quotes ("..."), numbers like 0.5, and true or false in lower case.'
    if "twice" in error or "overwrite" in error:
        hint = "Each table and key may be given only once."
    elif line.lstrip().startswith("```"):
        hint = "Remove the code fence."
    elif "\\" in line:
        hint = "Write a path with forward slashes."
    elif re.search(r"[^\S \t]", line):
        hint = "Replace the no-break or other unusual space with a plain one."
    return f" The line is {line!r:.120}. {hint}"


def check_table(content: object, table: type[Checked], origin: str) -> Checked:
    try:
        return table.model_validate(content)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place, context = _place(content, error["loc"]), error.get("ctx", {})
        match error["type"]:
            case "missing" if isinstance(error["loc"][-1], str):
                problem = f"the key {error['loc'][-1]!r} is missing. Add it."
            case "value_error":
                problem = str(context["error"])
            case "model_type" | "dict_type":
                problem = f"expected a table, but got {error['input']!r:.60}."
            case "literal_error":
                options = [ast.literal_eval(one) for one in re.findall(r"'[^']*'", context["expected"])]
                problem = f"cannot be {error['input']!r:.60}. {suggest(str(error['input']), options)}"
            case "too_short":
                problem = f"needs at least {context['min_length']} entry. Add one."
            case "too_long":
                problem = f"has more than the limit of {context['max_length']:,} entries. Remove some."
            case _:
                problem = f"{error['msg'].removeprefix('Input ')}, but got {error['input']!r:.60}."
        raise InputError(f"{origin}: {place}{': ' * bool(place)}{problem}") from None


def _place(content: Any, location: tuple[int | str, ...]) -> str:
    """The part of pydantic's location that the user wrote: the rest names members of unions."""
    keys = []
    for key in location:
        if isinstance(content, dict) and key in content:
            keys.append(str(key))
            content = content[key]
    return ".".join(keys)
