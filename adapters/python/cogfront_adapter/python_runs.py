"""Answers an `EvaluateRequest` by calling a Python model."""

import random
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from cogfront_adapter.answer import Answer
from cogfront_adapter.errors import Failed
from cogfront_adapter.experiment import parse_experiment
from cogfront_adapter.parameters import request_values
from cogfront_adapter.python_model import Model
from cogfront_proto.v1 import fitness_pb2 as pb


def evaluate(
    model: Model, request: pb.EvaluateRequest, before_call: Callable[[], object] = lambda: None
) -> pb.EvaluateResponse:
    runs = _Runs(model, request, before_call)
    positions = request.genotypes * request.runs
    if model.batch:
        for start in range(0, positions, model.batch):
            runs.together(start, min(start + model.batch, positions))
    else:
        runs.one_by_one()
    return runs.answer.response(model.version)


class _Runs:
    def __init__(self, model: Model, request: pb.EvaluateRequest, before_call: Callable[[], object]) -> None:
        self.model = model
        self.request = request
        self.before_call = before_call
        self.answer = Answer(request)
        self.values = request_values(request, model.parameters)
        self.seeds = np.array(request.seeds, np.int64)
        self.common = {
            "experiment": parse_experiment(request.experiment),
            "measures": tuple(request.measures),
            "simulate": request.mode == pb.MODE_SIMULATE,
        }

    def one_by_one(self) -> None:
        plain = {name: values.tolist() for name, values in self.values.items() if values.ndim == 1}
        for position, seed in enumerate(self.seeds.tolist()):
            genotype, run = divmod(position, self.request.runs)
            # Weights are copied, so that a model that changes them cannot affect the next run.
            arguments = {
                name: plain[name][genotype] if name in plain else values[genotype].copy()
                for name, values in self.values.items()
            }
            extras = {"seed": seed, "run": self.request.first_run + run}
            if "rng" in self.model.supplied:
                extras["rng"] = np.random.default_rng(seed)
            try:
                self._call(position, arguments, extras, seed)
            except Exception as error:
                self._fail(position, error)

    def together(self, start: int, stop: int) -> None:
        genotype, run = np.divmod(np.arange(start, stop), self.request.runs)
        arguments = {name: values[genotype] for name, values in self.values.items()}
        extras = {"seed": self.seeds[start:stop], "run": self.request.first_run + run}
        try:
            self._call(slice(start, stop), arguments, extras, int(self.seeds[start]))
            return
        except Exception as error:
            if stop - start == 1:
                self._fail(start, error)
                return
        # Halving finds the runs at fault, so that the others are not blamed.
        self.together(start, (start + stop) // 2)
        self.together((start + stop) // 2, stop)

    def _call(self, where: int | slice, arguments: dict[str, Any], extras: dict[str, Any], seed: int) -> None:
        available = self.common | extras
        if self.model.stochastic:  # for models, and their libraries, that draw on the global generators
            random.seed(seed)
            np.random.seed(seed)  # noqa: NPY002
        self.before_call()
        predictions = self.model.function(**arguments, **{name: available[name] for name in self.model.supplied})
        self.answer.put(where, predictions)

    def _fail(self, position: int, error: Exception) -> None:
        if isinstance(error, Failed):
            self.answer.fail(position, str(error) or "the model gave up")
            return
        reason = f"{type(error).__name__}: {error}"
        self.answer.fail(position, reason, model_traceback(error) if self.answer.is_new_reason(reason) else "")


def model_traceback(error: BaseException) -> str:
    """The traceback without cogfront's own frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame for frame in report.stack if "cogfront_adapter" not in frame.filename and frame.filename[0] != "<"
    ]
    return "".join(report.format())
