"""A criterion as a study file writes it."""

from numbers import Real
from typing import Annotated, Self

from pydantic import Field, PlainValidator, StrictBool, model_validator

from cogfront.criteria.criterion import FITS, PARAMETER_COUNT
from cogfront.study.tables.options import OptionalSource, ReadOptions, Several
from cogfront_adapter.errors import suggest
from cogfront_adapter.parameters import Option


def _check_column_or_constant(given: object) -> str | float:
    if isinstance(given, str):
        return given
    if isinstance(given, Real) and not isinstance(given, bool) and 0 < float(given) < 1e15:
        return float(given)
    raise ValueError(f"give a column's name or a number above 0, not {given!r:.60}.")


_Companions = Several[Annotated[str | float, PlainValidator(_check_column_or_constant)]]
_CLASHES = (
    ("total", "n"),
    ("total", "sd"),
    ("total", "scale"),
    ("equals", "total"),
    ("equals", "sd"),
    ("equals", "scale"),
    ("trials", "sd"),
    ("each_column", "column"),
    ("each_column", "across"),
)


class CriterionEntry(ReadOptions):
    experiment: str | None = None
    measure: Several[str] = []
    fit: str = "sse"
    held_out: bool = False
    data: OptionalSource = None  # default: the design's file
    # These four give one column for each measure, or one for all. In place of a column, the last three take a number.
    column: Several[str] = []
    sd: _Companions = []
    n: _Companions = []
    total: _Companions = []
    equals: Several[Option] = []  # a row's value is whether its cell is one of these
    scale: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    participant: str | None = None
    trials: StrictBool | Several[str] = False  # rows may repeat; or the columns that tell such rows apart
    measure_column: str | None = None
    across: Several[str] = []  # key columns whose values are the data's column names
    each: str | None = None
    each_column: Several[str] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.fit == PARAMETER_COUNT:
            if extra := self.model_fields_set - {"fit", "held_out"}:
                raise ValueError(
                    f'fit = "{PARAMETER_COUNT}" counts free parameters and takes no data. Remove `{min(extra)}`.'
                )
            return self
        if self.fit not in FITS:
            raise ValueError(f"there is no fit {self.fit!r}. {suggest(self.fit, [*FITS, PARAMETER_COUNT])}")
        if not self.measure or not all(self.measure) or len(set(self.measure)) < len(self.measure):
            raise ValueError("`measure` must name what the model predicts, or list several such names, each once.")
        for first, second in _CLASHES:
            if getattr(self, first) and getattr(self, second):
                raise ValueError(f"`{first}` cannot be used with `{second}`. Remove one.")
        if self.measure_column is not None and len(self.column) != 1 and not (self.across or self.each_column):
            raise ValueError("with `measure_column`, `column` must name the one column that holds the values.")
        several = len(self.measure) if self.measure_column is None else 1
        if self.each_column and several > 1:
            raise ValueError("`each_column` takes one measure, unless `measure_column` tells them apart.")
        for key in ("column", "sd", "n", "total"):
            given = getattr(self, key)
            shared = len(given) == 1 and (key in ("n", "total") or (key == "sd" and "{column}" in str(given[0])))
            if given and len(given) != several and not shared:
                raise ValueError(f"`{key}` must give one column for each measure: {several}, not {len(given)}.")
        return self
