"""The aggregator's side of the organiser's commands."""

import asyncio
import contextlib
import secrets
import tempfile
from collections.abc import Awaitable, Callable
from difflib import get_close_matches
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from cogfront.carriers.nats.errand import Errand
from cogfront.carriers.nats.labs import Labs
from cogfront.carriers.nats.queue import Customer
from cogfront.carriers.nats.steps import Steps
from cogfront.carriers.nats.store import COPY_PREFIX, Store
from cogfront.record.record import FILE_NAME, Record
from cogfront.study.study import Study
from cogfront_adapter.errors import CogfrontError, InputError
from cogfront_adapter.names import check_plain, printable
from cogfront_adapter.service.subjects import ModelName
from cogfront_proto.v1 import service_pb2 as pb

_PIECE_BYTES = 8 << 20
_COPY_SECONDS = 120
_LONGEST_WAIT_SECONDS = 60


class Control:
    def __init__(self, store: Store, labs: Labs, steps: Steps, settle: Callable[[], Awaitable[object]]) -> None:
        self._store, self._labs, self._steps, self._settle = store, labs, steps, settle
        self._ending = asyncio.Event()
        self._errands: list[Errand] = []
        self._copies: dict[str, tuple[BinaryIO, asyncio.TimerHandle]] = {}

    def waiting_errands(self) -> list[Errand]:
        return [errand for errand in self._errands if errand.waiting]

    def on_ending(self) -> None:
        self._ending.set()
        self._ending = asyncio.Event()

    async def answer(self, subject: str, question: bytes) -> bytes:
        command, answer = pb.Command.FromString(question), pb.CommandAnswer()
        match command.WhichOneof("kind"):
            case "submit":
                submit = command.submit
                if self._store.submit(_handle(submit.handle), _study(submit.study_json), submit.record_id):
                    answer.studies.append(self._status(submit.handle))
                    await self._settle()
            case "list_studies":
                answer.studies.extend(await self._studies(command.list_studies))
            case "list_models":
                answer.offers.extend(self._offers())
            case "cancel":
                answer.studies.append(self._store.cancel(command.cancel.handle, delete=command.cancel.delete))
                self.on_ending()
            case "read_record":
                answer.piece.CopyFrom(await self._read(command.read_record))
            case "perform":
                await self._perform(command.perform, answer)
            case _:
                raise InputError("the service does not know this command. Use the same version of cogfront.")
        return answer.SerializeToString()

    async def _studies(self, asked: pb.ListStudies) -> list[pb.StudyStatus]:
        if asked.wait_seconds > 0 and all(handle in self._store.running for handle in asked.handles):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._ending.wait(), min(asked.wait_seconds, _LONGEST_WAIT_SECONDS))
        return [self._status(one) for one in asked.handles or sorted([*self._store.running, *self._store.ended])]

    def _status(self, handle: str) -> pb.StudyStatus:
        self._store.folder_of(handle)
        if (study := self._store.running.get(handle)) is None:
            return self._store.ended[handle]
        status = study.status("running")
        if self._labs.knows_everyone:
            unfinished = [study.theories[t.theory] for t in status.theories if t.stage not in ("done", "stopped")]
            awaited = (self._awaited(theory) for theory in unfinished if not self._labs.queue_for(theory))
            status.awaited.extend(dict.fromkeys(awaited))
        if self._steps.no_optimizer and any(theory.awaits_optimizer for theory in status.theories):
            status.awaited.append("an optimizer")
        return status

    def _awaited(self, customer: Customer) -> str:
        model, versions = customer.model, sorted(self._labs.versions_on_offer(customer.model))
        who, offered = f"{model.model!r} from the lab {model.lab!r}", ", ".join(f"{one!r:.80}" for one in versions)
        if versions and customer.version is None:
            return f"one version of {who}, not {offered}. Stop the others, or give the theory a `version`"
        if versions:
            return f"a worker with version {customer.version!r:.80} of {who}. Its workers have {offered}"
        others = [str(other) for other in self._labs.queues if self._labs.versions_on_offer(other)]
        return f"a worker of {who}" + "".join(
            f" ({one!r} is on offer)" for one in get_close_matches(str(model), others, 1)
        )

    def _offers(self) -> list[pb.Offer]:
        return [
            pb.Offer(
                model=str(queue.model),
                version=printable(queue.version),
                workers=len(queue.workers),
                slots=queue.slots,
                tasks_queued=len(queue.tickets) - queue.held,
                tasks_held=queue.held,
            )
            for queue in sorted(self._labs.all_queues, key=lambda queue: (queue.model, queue.version))
            if queue.workers
        ]

    async def _perform(self, asked: pb.Perform, answer: pb.CommandAnswer) -> None:
        errand = Errand(_model(asked.model, "the model"), asked.task)
        if not self._labs.queue_for(errand):
            await asyncio.sleep(0.2)
            if self._labs.knows_everyone and not self._labs.queue_for(errand):
                answer.awaited = self._awaited(errand)
            return
        self._errands.append(errand)
        try:
            await self._settle()
            answer.result.CopyFrom(await errand.result)
        finally:
            errand.result.cancel()
            self._errands.remove(errand)

    async def _read(self, asked: pb.ReadRecord) -> pb.RecordPiece:
        name = asked.copy
        if not name:
            name, file = secrets.token_hex(8), await asyncio.to_thread(_copy, self._store.folder_of(asked.handle))
        elif name in self._copies:
            file, expiry = self._copies.pop(name)
            expiry.cancel()
        else:
            return pb.RecordPiece()
        size = file.seek(0, 2)
        file.seek(min(asked.offset, size))
        piece = pb.RecordPiece(copy=name, size=size, data=file.read(_PIECE_BYTES))
        if file.tell() == size:
            file.close()
        else:
            expiry = asyncio.get_running_loop().call_later(_COPY_SECONDS, lambda: self._copies.pop(name)[0].close())
            self._copies[name] = file, expiry
        return piece


def _copy(folder: Path) -> BinaryIO:
    """The record as of one commit, in a file that has no name and so cannot be left behind."""
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=COPY_PREFIX) as scratch, Record(folder) as record:
            record.copy_to(Path(scratch) / FILE_NAME)
            return (Path(scratch) / FILE_NAME).open("rb")
    except OSError as error:
        raise CogfrontError(f"the service cannot copy the record ({error.strerror}). Check its disk.") from None


def _handle(handle: str) -> str:
    try:
        return check_plain(handle, "study's name on the service")
    except ValueError as error:
        raise InputError(f"{error}.") from None


def _model(reference: str, place: str) -> ModelName:
    try:
        return ModelName.parse(reference)
    except ValueError:
        raise InputError(f"{place}: a service takes only a worker's name, as `model` or `lab/model`.") from None


def _study(text: str) -> Study:
    try:
        study = Study.model_validate_json(text)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise InputError(f"the service cannot read the study: {error['loc']}: {error['msg']}") from None
    theories = {
        name: theory.model_copy(update={"model": str(_model(theory.model, f"theories.{name}.model"))})
        for name, theory in study.theories.items()
    }
    return study.model_copy(update={"theories": theories})
