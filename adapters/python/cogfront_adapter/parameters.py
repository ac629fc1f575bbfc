"""Declarations of a model's parameters, and their form in the contract."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogfront_adapter.experiment import Experiment
from cogfront_proto.v1 import fitness_pb2 as pb

Option = bool | int | float | str


@dataclass(frozen=True)
class Real:
    """A number, searched from `min` to `max`. `limits` says what is legal. With no range it stays at `default`."""

    min: float | None = None
    max: float | None = None
    _: KW_ONLY
    step: float | None = None
    log: bool = False
    default: float | None = None
    limits: tuple[float, float] = (-math.inf, math.inf)

    def __post_init__(self) -> None:
        if not self.limits[0] <= self.limits[1]:
            raise ValueError(f"limits {list(self.limits)} are in the wrong order; put the lower one first")
        if (self.min is None) != (self.max is None) or (self.min is None and self.default is None):
            raise ValueError("give both min and max, or a default alone")
        for value in (self.min, self.max, self.default):
            if value is not None:
                self.check(value)
        if self.min is None or self.max is None:
            return
        if self.min > self.max:
            raise ValueError(f"min ({self.min:g}) is above max ({self.max:g}); swap them")
        if self.log and self.min <= 0:
            raise ValueError(f"a log range must lie above 0, but min is {self.min:g}; raise it")
        if self.step is not None and (self.log or not 0 < self.step < math.inf):
            raise ValueError("step must be above 0, and cannot be used with log")
        if self.step is not None and isinstance(self, Integer) and self.step != round(self.step):
            raise ValueError(f"the step of an integer must be a whole number, not {self.step:g}")

    def check(self, value: float) -> None:
        if not math.isfinite(value):
            raise ValueError(f"{value} is not a finite number")
        if not self.limits[0] <= value <= self.limits[1]:
            raise ValueError(f"{value:g} is outside the model's limits, {self.limits[0]:g} to {self.limits[1]:g}")
        if isinstance(self, Integer) and value != round(value):
            raise ValueError(f"{value:g} is not a whole number")


class Integer(Real):
    """A whole number."""


@dataclass(frozen=True)
class Choice:
    """One of several unordered values."""

    options: Sequence[Option]
    _: KW_ONLY
    default: Option | None = None

    def __post_init__(self) -> None:
        if isinstance(self.options, str) or not self.options:
            raise ValueError("choices must be a list of at least one value")
        if len({self.index(option) for option in self.options}) < len(self.options):
            raise ValueError(f"choices {json.dumps(self.options)} hold a value twice; remove one")
        if self.default is not None:
            self.index(self.default)

    def index(self, value: object) -> int:
        for index, option in enumerate(self.options):
            if option == value and isinstance(option, bool) == isinstance(value, bool):
                return index
        raise ValueError(f"{json.dumps(value)} is not among the choices {json.dumps(self.options)}")


@dataclass(frozen=True)
class Simplex:
    """Weights that sum to 1. The size is a number, or a function of the experiment."""

    size: int | Callable[[Experiment], int]
    _: KW_ONLY
    default: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if not callable(self.size) and self.size < 1:
            raise ValueError(f"a simplex needs at least 1 weight, not {self.size}")
        if self.default is not None:
            self.check(self.default)

    def check(self, weights: Sequence[float]) -> None:
        if not callable(self.size) and len(weights) != self.size:
            raise ValueError(f"give {self.size} weights, not {len(weights)}")
        if not (min(weights) >= 0 and abs(sum(weights) - 1) < 1e-6):
            raise ValueError(f"the weights {list(weights)} must be at least 0 and sum to 1")


Parameter = Real | Choice | Simplex


def declare(name: str, parameter: Parameter, experiment: Experiment | None = None) -> pb.Parameter:
    match parameter:
        case Real():
            number = pb.Number(
                min=parameter.min,
                max=parameter.max,
                step=parameter.step,
                log=parameter.log,
                integer=isinstance(parameter, Integer),
                lower_limit=parameter.limits[0] if math.isfinite(parameter.limits[0]) else None,
                upper_limit=parameter.limits[1] if math.isfinite(parameter.limits[1]) else None,
            )
            default = [] if parameter.default is None else [parameter.default]
            return pb.Parameter(name=name, number=number, default_value=default)
        case Choice():
            choice = pb.Choice(options_json=[json.dumps(option) for option in parameter.options])
            default = [] if parameter.default is None else [parameter.index(parameter.default)]
            return pb.Parameter(name=name, choice=choice, default_value=default)
        case Simplex():
            size = (parameter.size(experiment) if experiment else 0) if callable(parameter.size) else parameter.size
            return pb.Parameter(name=name, simplex=pb.Simplex(size=size), default_value=parameter.default)


def declared(message: pb.Parameter) -> Parameter:
    """The reverse of `declare`. Raises ValueError if the declaration makes no sense."""
    default = message.default_value[0] if message.default_value else None
    match message.WhichOneof("domain"):
        case "number":
            number = message.number
            given = {field.name: value for field, value in number.ListFields()}
            return (Integer if number.integer else Real)(
                given.get("min"),
                given.get("max"),
                step=given.get("step"),
                log=number.log,
                default=default,
                limits=(given.get("lower_limit", -math.inf), given.get("upper_limit", math.inf)),
            )
        case "choice":
            options = [json.loads(option) for option in message.choice.options_json]
            if default is not None and default not in range(len(options)):
                raise ValueError(f"the default, {default:g}, is not the index of a choice")
            return Choice(options, default=None if default is None else options[int(default)])
        case "simplex":
            return Simplex(message.simplex.size, default=list(message.default_value) or None)
    raise ValueError("it is not a number, a choice or a simplex")


def request_values(request: pb.EvaluateRequest, parameters: dict[str, Parameter]) -> dict[str, NDArray[Any]]:
    """Each parameter's values as a model sees them, with a row for each genotype."""
    sent = {entry.name: np.array(entry.values) for entry in request.parameters}
    values: dict[str, NDArray[Any]] = {}
    for name, parameter in parameters.items():
        match parameter:
            case Integer():
                values[name] = sent[name].astype(np.int64)
            case Real():
                values[name] = sent[name]
            case Choice():
                alike = len({type(option) for option in parameter.options}) == 1
                values[name] = np.array(parameter.options, None if alike else object)[sent[name].astype(np.int64)]
            case Simplex():
                values[name] = sent[name].reshape(request.genotypes, -1)
    return values
