"""Gathers runs' predictions into an `EvaluateResponse`, whatever language they came from."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cogfront_adapter.errors import Failed
from cogfront_adapter.experiment import parse_experiment
from cogfront_proto.arrays import Flags
from cogfront_proto.v1 import fitness_pb2 as pb


class Answer:
    def __init__(self, request: pb.EvaluateRequest) -> None:
        self.measures = list(request.measures)
        rows = parse_experiment(request.experiment).rows
        self.values = np.zeros((request.genotypes * request.runs, len(self.measures), rows), "<f8")
        self._absent: Flags | None = None
        self._failures: list[pb.Failure] = []
        self._reasons: set[str] = set()

    def put(self, where: int | slice, predictions: object) -> None:
        """Store one run's predictions, or those of a slice of runs. Raises Failed if they have the wrong form."""
        if not isinstance(predictions, Mapping):
            raise Failed(f"the predictions are a {type(predictions).__name__}, not values by measure name")
        for index, measure in enumerate(self.measures):
            if measure not in predictions:
                raise Failed(f"no prediction for the measure {measure!r}")
            self._put_measure(where, index, predictions[measure])

    def _put_measure(self, where: int | slice, index: int, given: Any) -> None:
        target, measure = self.values[where, index], self.measures[index]
        try:
            array = np.asarray(given)
            absent = np.ma.getmaskarray(given) if isinstance(given, np.ma.MaskedArray) else None
            if array.dtype == object:
                absent = np.equal(array, np.array(None))
                array = np.array(np.where(absent, 0.0, array).tolist())
        except ValueError:
            raise Failed(f"{measure!r} is not a flat list of numbers") from None
        if array.dtype.kind not in "fiub":
            raise Failed(f"{measure!r} holds something other than numbers")
        # R and Octave cannot tell a vector of one from a number.
        if array.shape != target.shape and not (array.ndim == 0 and target.size == 1):
            got = f"{array.size} values" if array.ndim <= 1 else f"the shape {array.shape}"
            raise Failed(f"{measure!r} has {got}, but the design has {target.shape[-1]} rows")
        target[...] = array
        if absent is not None:
            self.mark_absent((where, index), absent)

    def mark_absent(self, where: slice | tuple[int | slice, int], absent: Flags) -> None:
        if self._absent is None:
            self._absent = np.zeros(self.values.shape, bool)
        self._absent[where] = absent

    def is_new_reason(self, reason: str) -> bool:
        """Only the first failure for each reason keeps its log."""
        return reason not in self._reasons

    def fail(self, position: int, reason: str, log: str = "") -> None:
        self._failures.append(pb.Failure(position=position, reason=reason, log=log * self.is_new_reason(reason)))
        self._reasons.add(reason)

    def response(self, model_version: str) -> pb.EvaluateResponse:
        return pb.EvaluateResponse(
            model_version=model_version,
            values=self.values.tobytes(),
            absent=b"" if self._absent is None else self._absent.tobytes(),
            failures=self._failures,
        )
