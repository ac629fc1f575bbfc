"""Reads a TOML file into checked tables, with errors that name the place and the fix."""

import math
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.parameters import Choice, Integer, Option, Parameter, Real, Simplex
from cogfront_adapter.text_file import read_text

_MOST_BYTES = 4 << 20


class Table(BaseModel):
    """A TOML table in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        return given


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


def read_toml(path: Path, table: type[Checked]) -> Checked:
    try:
        content = tomllib.loads(read_text(path, _MOST_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'{path}: is not valid TOML: {error}. Text needs straight quotes ("..."), a path forward slashes, and a '
            "number a decimal point with a digit before it (0.5)."
        ) from None
    return check_table(content, table, str(path))


def check_table(content: object, table: type[Checked], origin: str) -> Checked:
    try:
        return table.model_validate(content)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = _place(content, error["loc"])
        match error["type"]:
            case "missing":
                problem = f"the key {error['loc'][-1]!r} is missing. Add it."
            case "value_error":
                problem = str(error["ctx"]["error"])
            case "model_type" | "dict_type":
                problem = f"expected a table, but got {error['input']!r:.60}."
            case _:
                problem = f"{error['msg']}, but got {error['input']!r:.60}."
        raise InputError(f"{origin}: {place}{': ' * bool(place)}{problem}") from None


def _place(content: Any, location: tuple[int | str, ...]) -> str:
    """The part of pydantic's location that the user wrote: the rest names members of unions."""
    keys = []
    for key in location:
        if isinstance(content, dict) and key in content:
            keys.append(str(key))
            content = content[key]
    return ".".join(keys)
