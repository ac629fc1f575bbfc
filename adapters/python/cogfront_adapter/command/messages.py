"""The lines that a command is sent for an `EvaluateRequest`, and what its replies mean."""

import base64
import functools
import json
from typing import Any

import numpy as np

from cogfront_adapter.answer import Answer
from cogfront_adapter.command.model_file import ModelFile
from cogfront_adapter.command.output import Reply
from cogfront_adapter.errors import Broken, Failed, Refused
from cogfront_adapter.experiment import Experiment, parse_experiment
from cogfront_adapter.parameters import Choice, Integer, Parameter, Simplex, request_values
from cogfront_adapter.processes import LogTail
from cogfront_proto.arrays import Floats
from cogfront_proto.v1 import fitness_pb2 as pb

BATCH_PROTOCOL = 1


class Messages:
    """Each line is returned without its opening `{"id": ...,`."""

    def __init__(self, request: pb.EvaluateRequest, model: ModelFile) -> None:
        self._request = request
        self._parameters = model.parameters
        self._stochastic = model.table.stochastic
        self.answer = Answer(request)
        self.cells = self.answer.values[0].size if len(self.answer.values) else 0
        self._shared = _shared_keys(
            parse_experiment(request.experiment), tuple(request.measures), request.mode == pb.MODE_SIMULATE
        )

    def one_run(self, position: int) -> bytes:
        genotype, run = divmod(position, self._request.runs)
        params = json.dumps({name: values[genotype] for name, values in self._plain_values.items()}).encode()
        seed, run = self._request.seeds[position], self._request.first_run + run
        return b'"params":%b,"seed":%d,"run":%d,%b,"offer":%d}' % (params, seed, run, self._shared, BATCH_PROTOCOL)

    @functools.cached_property
    def setup(self) -> bytes:
        """What an adapter keeps from one batch to the next."""
        layout = [_layout(name, parameter) for name, parameter in self._parameters.items()]
        more = {"rows": self.answer.values.shape[2], "stochastic": self._stochastic, "parameters": layout}
        return b'"setup":{%b,%b,' % (self._shared, json.dumps(more).encode()[1:])

    def batch(self, start: int, stop: int) -> bytes:
        return b'"count":%d,"numbers":"%b"}' % (stop - start, base64.b64encode(self._numbers[start:stop].tobytes()))

    def take_run(self, position: int, reply: Reply, log: LogTail) -> None:
        try:
            if reply.get("failed") not in (None, False):
                raise Failed(_text(reply["failed"]) or "the model gave up")
            self.answer.put(position, reply.get("predictions"))
        except Failed as failure:
            self.answer.fail(position, str(failure), log.text())

    def take_batch(self, start: int, stop: int, reply: Reply, log: LogTail) -> None:
        values = self.answer.values[start:stop]
        try:
            values[...] = np.frombuffer(base64.b64decode(reply["values"]), "<f8").reshape(values.shape)
            if reply.get("absent"):
                absent = np.zeros(values.shape, bool)
                absent.flat[reply["absent"]] = True
                self.answer.mark_absent(slice(start, stop), absent)
            for failure in reply.get("failures", ()):
                position = range(start, stop)[failure["position"]]
                details = f"{log.text()}\n{failure.get('log', '')}".strip()
                self.answer.fail(position, _text(failure["reason"]) or "the model gave up", details)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            reason = reply.get("failed", repr(error))
            raise Broken(f"the adapter's answer to a batch is malformed: {reason}", log.text()) from None

    @functools.cached_property
    def _plain_values(self) -> dict[str, list[Any]]:
        return {name: values.tolist() for name, values in request_values(self._request, self._parameters).items()}

    @functools.cached_property
    def _numbers(self) -> Floats:
        """A row for each run: its seed, its number and its parameters' values."""
        request = self._request
        genotype, run = np.divmod(np.arange(len(request.seeds)), request.runs)
        sent = {entry.name: entry.values for entry in request.parameters}
        values = [np.array(sent[name]).reshape(request.genotypes, -1)[genotype] for name in self._parameters]
        return np.column_stack([np.array(request.seeds), request.first_run + run, *values]).astype("<f8")


def raise_if_refused(reply: Reply) -> None:
    if reply.get("refused"):
        raise Refused(_text(reply["refused"]))


@functools.lru_cache(maxsize=64)
def _shared_keys(experiment: Experiment, measures: tuple[str, ...], simulate: bool) -> bytes:
    keys = {
        "experiment": experiment.name,
        "design": experiment.design,
        "key": experiment.key,
        "inputs": experiment.inputs,
        "settings": experiment.settings,
        "tables": experiment.tables,
        "measures": measures,
        "simulate": simulate,
    }
    return json.dumps(keys, separators=(",", ":")).encode()[1:-1]


def _layout(name: str, parameter: Parameter) -> dict[str, object]:
    kind = {Integer: "integer", Choice: "choice", Simplex: "simplex"}.get(type(parameter), "real")
    size = parameter.size if isinstance(parameter, Simplex) else 1
    # Each option is in an object of its own, since R and MATLAB would turn a list of them into one type.
    options = [{"value": option} for option in parameter.options] if isinstance(parameter, Choice) else []
    return {"name": name, "kind": kind, "size": size, "options": options}


def _text(value: object) -> str:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text.encode(errors="replace").decode().strip()  # JSON can hold half a character; protobuf cannot
