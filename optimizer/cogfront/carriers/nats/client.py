"""The organiser's calls to a service. They block, and may be made from any thread, or several at once."""

import asyncio
import concurrent.futures
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from cogfront.study.study import Study
from cogfront_adapter.errors import CogfrontError, Unreachable
from cogfront_adapter.service import calls, subjects
from cogfront_adapter.service.broker import Broker
from cogfront_adapter.service.lifetime import race
from cogfront_adapter.service.link import Link
from cogfront_proto.v1 import service_pb2 as pb
from cogfront_proto.v1.worker_pb2 import Result, Task

# Gets what cannot be reached, now and then. It may raise to end the wait.
OnWait = Callable[[str], object]

_QUIET_SECONDS = 2


def give_up(awaited: str) -> None:
    raise Unreachable(f"cannot reach {awaited}.")


class Service:
    """By default a call waits for ever for the broker and the aggregator. Pass `give_up` to fail instead."""

    def __init__(self, broker: Broker, on_wait: OnWait = lambda _: None) -> None:
        self._on_wait = on_wait
        self._link = Link(broker)
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._ended: concurrent.futures.Future[None] = concurrent.futures.Future()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()

    def submit(self, handle: str, study: Study, record_id: str = "") -> pb.StudyStatus | None:
        """None if the service has no room for it yet. The study's models must be workers' names."""
        submit = pb.Submit(handle=handle, study_json=study.to_json(), record_id=record_id)
        return next(iter(self._ask(pb.Command(submit=submit)).studies), None)

    def studies(self, handles: Sequence[str] = (), wait_seconds: float = 0) -> list[pb.StudyStatus]:
        asked = pb.ListStudies(handles=handles, wait_seconds=wait_seconds)
        return list(self._ask(pb.Command(list_studies=asked)).studies)

    def models(self) -> list[pb.Offer]:
        return list(self._ask(pb.Command(list_models=pb.ListModels())).offers)

    def cancel(self, handle: str, *, delete: bool = False) -> pb.StudyStatus:
        return self._ask(pb.Command(cancel=pb.Cancel(handle=handle, delete=delete))).studies[0]

    def download(self, handle: str, path: Path) -> None:
        """Write the study's record, as of one commit, to a file."""
        with path.open("wb") as file:
            asked = pb.ReadRecord(handle=handle)
            while True:
                piece = self._ask(pb.Command(read_record=asked)).piece
                file.write(piece.data)
                if not piece.copy:
                    file.truncate(file.seek(0))
                elif file.tell() >= piece.size:
                    return
                asked.copy, asked.offset = piece.copy, file.tell()

    def perform(self, task: Task, model: str) -> Result:
        """As `cogfront_adapter.perform`, on a worker of `model` or `lab/model`, which is waited for."""
        while True:
            answer = self._ask(pb.Command(perform=pb.Perform(model=model, task=task)))
            if answer.HasField("result"):
                return answer.result
            if answer.awaited:
                self._on_wait(answer.awaited)

    def _ask(self, command: pb.Command) -> pb.CommandAnswer:
        delayed, started = threading.Event(), time.monotonic()
        asking = calls.insist(self._link, subjects.CONTROL, command.SerializeToString(), delayed.set)
        answer = asyncio.run_coroutine_threadsafe(asking, self._loop)
        try:
            while concurrent.futures.wait([answer], 0.2).not_done:
                if not self._thread.is_alive():
                    raise CogfrontError("the connection to the service has been closed.")
                if self._ended.done():
                    self._ended.result()
                if delayed.is_set() and time.monotonic() - started > _QUIET_SECONDS:
                    delayed.clear()
                    self._on_wait(self._link.absence or f"the aggregator at {self._link.broker}")
            return pb.CommandAnswer.FromString(answer.result())
        finally:
            answer.cancel()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(race(self._closing.wait(), self._stay_connected()))

    async def _stay_connected(self) -> None:
        try:
            await self._link.run()
        except Exception as error:
            self._ended.set_exception(error)
            await self._closing.wait()
