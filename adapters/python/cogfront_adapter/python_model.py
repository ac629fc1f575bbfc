"""The `model` decorator, which turns a function into a model."""

import hashlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from cogfront_adapter.errors import Refused
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.names import check_plain
from cogfront_adapter.parameters import Parameter, declare
from cogfront_proto.v1 import fitness_pb2 as pb

Predictions = Mapping[str, Any]

SUPPLIED = ("experiment", "rng", "seed", "run", "measures", "simulate")


@dataclass(frozen=True)
class Model:
    """A function and what it declares. Calling the model calls the function."""

    function: Callable[..., Predictions]
    name: str
    version: str
    measures: tuple[str, ...]
    parameters: dict[str, Parameter]
    supplied: tuple[str, ...]
    stochastic: bool
    batch: int | None
    runs: int
    check: Callable[[Experiment], object] | None
    own_version: bool = False  # whether its author gave the version

    def __call__(self, *args: Any, **kwargs: Any) -> Predictions:
        return self.function(*args, **kwargs)

    def describe(self, experiment: Experiment | None) -> pb.DescribeResponse:
        try:
            if experiment and self.check:
                self.check(experiment)
            parameters = [declare(name, parameter, experiment) for name, parameter in self.parameters.items()]
        except ValueError as error:
            raise Refused(str(error)) from error
        return pb.DescribeResponse(
            name=self.name,
            version=self.version,
            parameters=parameters,
            measures=[pb.Measure(name=name, kind=pb.MEASURE_KIND_MEAN) for name in self.measures],
            stochastic=self.stochastic,
            batch_size=self.batch or 1,
            default_runs=self.runs,
        )


def model(
    *,
    measures: Sequence[str],
    name: str | None = None,
    version: str | None = None,
    stochastic: bool | None = None,
    batch: int | None = None,
    runs: int = 100,
    check: Callable[[Experiment], object] | None = None,
) -> Callable[[Callable[..., Predictions]], Model]:
    """Declare a function to be a model.

    Its parameters are the arguments annotated like `c: Annotated[float, Real(0, 20)]`. It may also take `experiment`,
    `rng` (a seeded NumPy generator), `seed`, `run` (from 0), `measures` (those wanted) and `simulate`. It returns one
    value for each design row under each measure's name, with None or a masked value where it has none.

    Args:
        measures: What the model predicts.
        name: The function's name by default.
        version: By default, a digest of the model's file and of the modules that it imports from its folder.
        stochastic: By default, whether the function takes `rng` or `seed`.
        batch: Makes the function vectorised. It gets up to this many runs at once: each parameter, `seed` and `run` is
            an array with a row for each run, and so is each prediction.
        runs: The runs in one evaluation of a stochastic model, unless a study says otherwise.
        check: Raises ValueError for an experiment that the model cannot take, before any work starts.
    """

    def decorate(function: Callable[..., Predictions]) -> Model:
        arguments = inspect.signature(function).parameters
        supplied = tuple(argument for argument in arguments if argument in SUPPLIED)
        parameters = {
            argument: _declaration(function, entry) for argument, entry in arguments.items() if argument not in SUPPLIED
        }
        if isinstance(measures, str) or not measures:
            raise ValueError('measures must be a list of names, such as ["p_a"]')
        if batch is not None and (batch < 2 or "rng" in supplied):
            raise ValueError("a vectorised model needs a batch of 2 or more, and takes `seed` in place of `rng`")
        return Model(
            function=function,
            name=check_plain(name or function.__name__, "model name"),
            version=version or _digest(function),
            measures=tuple(measures),
            parameters=parameters,
            supplied=supplied,
            stochastic=bool({"rng", "seed"} & set(supplied)) if stochastic is None else stochastic,
            batch=batch,
            runs=runs,
            check=check,
            own_version=bool(version),
        )

    return decorate


def _declaration(function: Callable[..., Predictions], argument: inspect.Parameter) -> Parameter:
    annotation = argument.annotation
    if isinstance(annotation, str):
        annotation = eval(annotation, inspect.unwrap(function).__globals__)  # postponed by `from __future__`
    for extra in get_args(annotation)[1:] if get_origin(annotation) is Annotated else ():
        if isinstance(extra, Parameter):
            return extra
    raise ValueError(
        f"the argument {argument.name!r} has no range; write it like `{argument.name}: Annotated[float, Real(0, 1)]`"
    )


def _digest(function: Callable[..., Predictions]) -> str:
    file = Path(inspect.unwrap(function).__code__.co_filename)
    return hashlib.sha256(file.read_bytes() if file.is_file() else function.__code__.co_code).hexdigest()[:12]
