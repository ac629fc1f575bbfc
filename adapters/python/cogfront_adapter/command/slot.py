"""Keeps one command warm, and starts it again whenever it ends or wears out."""

import itertools
import time
from pathlib import Path

from cogfront_adapter.command.messages import BATCH_PROTOCOL, Messages, raise_if_refused
from cogfront_adapter.command.model_file import ModelFile
from cogfront_adapter.command.output import Reply
from cogfront_adapter.command.process import CommandProcess, Unread
from cogfront_adapter.errors import Broken, Lost, Refused
from cogfront_adapter.experiment import parse_experiment
from cogfront_adapter.processes import Echo
from cogfront_adapter.slot import Source
from cogfront_proto.v1 import fitness_pb2 as pb

# A batch is kept this short, so that one run's time limit can serve for all of it.
_BATCH_SECONDS = 0.1
_MOST_BATCH_CELLS = 1 << 18
_BYTES_PER_CELL = 64


class CommandSlot:
    def __init__(self, echo: Echo | None = None) -> None:
        self._echo = echo
        self._model: ModelFile | None = None
        self._process: CommandProcess | None = None
        # Five digits are unlikely in chatter, and every language prints them as they are.
        self._ids = itertools.cycle(range(10_001, 100_000))
        self._once: bool | None = None
        self._has_answered = False
        self._closings = 0
        self._batch_runs = 1
        # About the current process:
        self._runs = 0
        self._takes_batches = False
        self._setup = b""

    def describe(self, source: Source, request: pb.DescribeRequest) -> pb.DescribeResponse:
        if self._model and self._model.has_changed():
            self._forget_model()
        experiment = parse_experiment(request.experiment) if request.HasField("experiment") else None
        return self._load(source).describe(experiment)

    def evaluate(self, source: Source, request: pb.EvaluateRequest) -> pb.EvaluateResponse:
        model, closings = self._load(source), self._closings
        messages = Messages(request, model)
        done, positions = 0, request.genotypes * request.runs
        while done < positions:
            process = self._ready(model)
            try:
                if closings != self._closings:
                    raise Lost("the model was stopped")
                done += self._step(model, process, messages, range(done, positions), request.timeout_seconds)
            except Unread as ended:
                self._stop()
                if process.answers:  # it exits after an answer, or after several
                    continue
                raise (Lost if self._has_answered else Broken)(ended.reason, ended.log) from None
            except BaseException:
                self._stop()
                raise
        return messages.answer.response(model.version)

    def close(self) -> None:
        self._closings += 1
        self._stop()

    def _load(self, source: Source) -> ModelFile:
        if not self._model:
            self._model = ModelFile(Path(source.location))
            self._once = self._model.table.once
        return self._model

    def _forget_model(self) -> None:
        self._stop()
        self._model, self._has_answered = None, False

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.stop()

    def _ready(self, model: ModelFile) -> CommandProcess:
        process = self._process
        if process and not process.spent and self._runs < model.table.restart_after:
            return process
        self._stop()
        if model.has_changed():  # a fresh process would answer for the new code under the old version
            self._forget_model()
            raise Lost("the model's files changed")
        self._runs, self._takes_batches, self._setup = 0, False, b""
        process = self._process = CommandProcess(model, self._echo, self._once)
        return process

    def _step(self, model: ModelFile, process: CommandProcess, messages: Messages, left: range, seconds: float) -> int:
        """Exchange one line, and return how many runs that settled."""
        if not self._takes_batches:
            reply = self._ask(process, messages.one_run(left.start), seconds, messages.cells)
            if reply.get("batches") == BATCH_PROTOCOL:
                if process.once:
                    raise Refused(f"{model.path}: once: an adapter does not need it. Use restart_after = 1 instead.")
                self._takes_batches = True
                return 0
            messages.take_run(left.start, reply, process.log)
            self._runs += 1
            return 1
        setup = messages.setup * (messages.setup != self._setup)
        most = max(_MOST_BATCH_CELLS // max(messages.cells, 1), 1)
        count = min(len(left), self._batch_runs, most, model.table.restart_after - self._runs)
        line = setup + messages.batch(left.start, left.start + count)
        started = time.perf_counter()
        reply = self._ask(process, line, seconds and seconds + 2 * _BATCH_SECONDS * (count > 1), count * messages.cells)
        fitting = int(count * _BATCH_SECONDS / (time.perf_counter() - started))
        self._batch_runs = max(1, min(fitting, max(8 * count, self._batch_runs)))
        messages.take_batch(left.start, left.start + count, reply, process.log)
        self._setup = messages.setup
        self._runs += count
        return count

    def _ask(self, process: CommandProcess, keys: bytes, seconds: float, cells: int) -> Reply:
        request_id = next(self._ids)
        if process.answers:
            process.log.clear()  # a failure shows what this run printed
        longest = (1 << 22) + _BYTES_PER_CELL * cells
        reply = process.ask(request_id, b'{"id":%d,%b\n' % (request_id, keys), seconds, longest)
        self._has_answered, self._once = True, process.once
        raise_if_refused(reply)
        return reply
