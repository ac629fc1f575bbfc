"""A study with all its data read in. It names no file, except as a theory's model, so it can travel and be stored."""

from collections.abc import Collection
from functools import cached_property
from numbers import Real
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from cogfront.criteria.criterion import Criterion
from cogfront_adapter.errors import suggest
from cogfront_adapter.experiment import Columns, Experiment
from cogfront_adapter.parameters import Option
from cogfront_adapter.toml_file import ParameterTable, Table
from cogfront_proto.v1 import fitness_pb2 as pb

MOST_THEORIES = 200
MOST_CRITERIA = 250
MOST_ROWS = 1_000_000
OWN_COLUMNS = ("theory", "global", "completed", "participant", "round", "stage", "evaluations", "count")

Method = Literal["auto", "nsga2", "lane-gobet", "summed", "pooled", "tor-ritter"]
_GENETIC = ("nsga2", "lane-gobet", "summed", "pooled", "tor-ritter")
_METHODS_TAKING = {
    "population": _GENETIC,
    "generations": _GENETIC,
    "criteria": _GENETIC,
    "bits": ("tor-ritter",),
    "elitism": ("tor-ritter",),
    "threshold": ("tor-ritter",),
}
_JOINERS = {0x200C: None, 0x200D: None}  # part of Persian words and of emoji


def _check_name(name: str) -> str:
    if not name.strip() or len(name) > 100 or not name.translate(_JOINERS).isprintable():
        raise ValueError(f"the name {name!r:.110} must be 1 to 100 printable characters")
    return name


Name = Annotated[str, AfterValidator(_check_name)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]


class Override(ParameterTable):
    """A study's own range for a parameter."""

    per: Literal["experiment"] | None = None


def _kind_of_setting(given: object) -> str | None:
    if isinstance(given, dict | Override):
        return "range"
    if isinstance(given, list | tuple) and not all(isinstance(weight, Real) for weight in given):
        return None
    return "fixed" if isinstance(given, str | Real | Collection) else None


Setting = Annotated[
    Annotated[Override, Tag("range")] | Annotated[Option | list[float], Tag("fixed")],
    Discriminator(
        _kind_of_setting,
        custom_error_type="setting",
        custom_error_message="give a value, a list of weights or a range like { min = 0, max = 1 }",
    ),
]


class Theory(Table):
    model: str
    version: str | None = None  # refuse any other version of the model
    runs: Annotated[int, Field(ge=1, le=100_000)] | None = None
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 600
    free: list[str] | None = None  # hold every other parameter at its default
    parameters: dict[str, Setting] = {}


class Search(Table):
    method: Method = "auto"
    budget: Annotated[int, Field(ge=2, le=10**9)] | None = None
    parallel: Annotated[int, Field(ge=1, le=10_000)] | None = None
    penalty: Annotated[float, Field(ge=0, le=10)] = 1  # the power of the completed fraction that divides a score
    population: Annotated[int, Field(ge=4, le=10_000)] | None = None
    generations: Annotated[int, Field(ge=1, le=10**6)] | None = None
    criteria: Annotated[list[str], Field(min_length=1)] | None = None
    bits: Annotated[int, Field(ge=1, le=1000)] | None = None
    elitism: Annotated[int, Field(ge=0)] | None = None
    threshold: Annotated[float, Field(allow_inf_nan=False)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, methods in _METHODS_TAKING.items():
            if getattr(self, key) is not None and self.method not in methods:
                raise ValueError(f"the method {self.method!r} takes no {key!r}. It is for: {', '.join(methods)}.")
        if self.budget and self.generations:
            raise ValueError("give a budget or a number of generations, not both.")
        return self

    @property
    def steps_theories_together(self) -> bool:
        return self.method in ("lane-gobet", "pooled")


class Design(Table):
    """An experiment as models get it."""

    design: Columns
    key: list[str]
    settings: dict[str, Any] = {}
    tables: dict[str, Columns] = {}
    inputs: list[str] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        lengths = {len(column) for column in self.design.values()}
        if len(lengths) != 1 or not 0 < min(lengths) <= MOST_ROWS:
            raise ValueError(f"a design needs equally long columns of 1 to {MOST_ROWS:,} rows")
        if unknown := {*self.key, *self.inputs} - set(self.design):
            raise ValueError(f"the design has no column {min(unknown)!r}")
        return self

    @property
    def rows(self) -> int:
        return len(next(iter(self.design.values())))

    def experiment(self, name: str) -> Experiment:
        return Experiment(name, self.design, tuple(self.key), self.settings, self.tables, tuple(self.inputs))


class Study(Table):
    name: Name
    seed: Seed = 1
    note: str = ""  # shown wherever the results are, to say that the data are simulated, for example
    experiments: Annotated[dict[Name, Design], Field(min_length=1)]
    criteria: Annotated[list[Criterion], Field(min_length=1, max_length=MOST_CRITERIA)]
    theories: Annotated[dict[Name, Theory], Field(min_length=1, max_length=MOST_THEORIES)]
    search: Search = Field(default_factory=Search)
    origin: str = "the study"  # what errors call it

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [criterion.name for criterion in self.criteria]
        for criterion in self.criteria:
            name = _check_name(criterion.name)
            if "." in name or "@" in name or name in OWN_COLUMNS or names.count(name) > 1:
                raise ValueError(
                    f"criteria.{name}: a criterion's name must be unique, hold no '.' or '@', and not be one of "
                    f"{', '.join(OWN_COLUMNS)}. Rename it."
                )
            design = self.experiments.get(criterion.experiment)
            if not criterion.counts_parameters and (design is None or max(criterion.row_of) >= design.rows):
                raise ValueError(f"criteria.{name}: its data do not match an experiment's design.")
        for name in self.search.criteria or ():
            if name not in (allowed := [one.name for one in self.criteria if not one.held_out]):
                raise ValueError(f"search.criteria: {name!r} cannot be searched on. {suggest(name, allowed)}")
        if all(criterion.counts_parameters for criterion in self.searched):
            raise ValueError("criteria: at least one fit to data must be searched on. Remove a `held_out`.")
        return self

    @property
    def searched(self) -> list[Criterion]:
        """The only criteria that an optimizer ever hears of."""
        chosen = self.search.criteria
        return [one for one in self.criteria if not one.held_out and (chosen is None or one.name in chosen)]

    @property
    def front_columns(self) -> list[int]:
        """The criteria that decide dominance."""
        return [column for column, criterion in enumerate(self.criteria) if not criterion.held_out]

    @cached_property
    def experiment_messages(self) -> dict[str, pb.Experiment]:
        return {name: design.experiment(name).to_message() for name, design in self.experiments.items()}

    def to_json(self) -> str:
        return self.model_dump_json(exclude_unset=True)
