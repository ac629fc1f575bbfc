"""How a study says which table to read, and how."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, PlainValidator

from cogfront_adapter.parameters import Option
from cogfront_adapter.toml_file import Table

_Item = TypeVar("_Item")
# One value stands for a list of one.
Several = Annotated[list[_Item], BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])]


def _check_source(given: Any) -> Any:
    if isinstance(given, PurePath):
        return str(given)
    if (isinstance(given, str) and given.strip()) or isinstance(given, Mapping) or hasattr(given, "reset_index"):
        return given
    raise ValueError(f"expected a file's path, a data frame or a table of columns, but got {given!r:.60}.")


TableSource = Annotated[Any, PlainValidator(_check_source)]
OptionalSource = Annotated[Any, PlainValidator(lambda given: None if given is None else _check_source(given))]


class Between(Table):
    min: float = -float("inf")
    max: float = float("inf")


def _check_condition(given: Any) -> list[Option] | Between:
    if isinstance(given, Between):
        return given
    if isinstance(given, dict):
        if given and all(key in Between.model_fields and type(value) in (int, float) for key, value in given.items()):
            return Between(**given)
    else:
        given = given.tolist() if hasattr(given, "tolist") else given
        values = list(given) if isinstance(given, list | tuple | range) else [given]
        if values and all(isinstance(value, Option) for value in values):
            return values
    raise ValueError(f"give a value, a list of values or a range like {{ min = 1, max = 4 }}, not {given!r:.60}.")


Condition = Annotated[list[Option] | Between, PlainValidator(_check_condition)]


class ReadOptions(Table):
    sheet: str | None = None
    header_row: Annotated[int, Field(ge=1)] | None = None
    delimiter: Literal[",", ";", "\t", "|", " "] | None = None
    decimal: Literal[".", ","] | None = None
    missing: Several[str | float] = []  # further ways of writing "not measured"
    text: Several[str] = []  # columns that are taken exactly as written
    rename: dict[str, str] = {}
    where: dict[str, Condition] = {}
    exclude: dict[str, Condition] = {}
    ignore: Several[str] = []

    def inheriting(self, other: "ReadOptions") -> Self:
        """These options, on top of those that another entry gives for the same file."""
        changes = {}
        for key in other.model_fields_set & set(ReadOptions.model_fields) - {"ignore"}:
            own, theirs = getattr(self, key), getattr(other, key)
            changes[key] = theirs | own if isinstance(own, dict) else own if key in self.model_fields_set else theirs
        return self.model_copy(update=changes)


class TableEntry(ReadOptions):
    """One of an experiment's further tables: a path, or a path with options."""

    file: TableSource


def _with_options(given: Any) -> Any:
    """Tell { file = "a.csv" } from a table of columns, all of whose values are lists."""
    values = given.values() if isinstance(given, dict) else ()
    has_options = any(isinstance(one, str | dict | int | PurePath) or hasattr(one, "columns") for one in values)
    return given if has_options or isinstance(given, TableEntry) else {"file": given}


FurtherTable = Annotated[TableEntry, BeforeValidator(_with_options)]
