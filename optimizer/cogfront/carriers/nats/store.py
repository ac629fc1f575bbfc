"""The aggregator's studies: a folder with a record for each, of which only the running ones are open."""

import contextlib
import os
import shutil
from pathlib import Path

from google.protobuf import json_format

from cogfront.aggregator.aggregator import Aggregator
from cogfront.carriers.nats.hosted import HostedStudy, explain
from cogfront.record.record import FILE_NAME, Record, lock_folder
from cogfront.record.theory_log import TheoryLog
from cogfront.study.study import Study
from cogfront_adapter.errors import CogfrontError, InputError, suggest
from cogfront_adapter.names import is_plain
from cogfront_adapter.service.telemetry import log, warn
from cogfront_proto.v1 import service_pb2 as pb

MOST_RUNNING = 200
COPY_PREFIX = ".copy-"
_ENDING = "ending"  # the fact that holds a study's last status, unless it is running


class Store:
    def __init__(self, folder: Path, resting_seconds: float) -> None:
        self.folder, self._resting_seconds = folder.resolve(), resting_seconds
        self._lock = lock_folder(folder)
        self.running: dict[str, HostedStudy] = {}
        self.by_id: dict[str, HostedStudy] = {}
        self.ended: dict[str, pb.StudyStatus] = {}

    def load(self) -> None:
        for unfinished in self.folder.glob(f"{COPY_PREFIX}*"):
            shutil.rmtree(unfinished, ignore_errors=True)
        for path in sorted(self.folder.glob(f"*/{FILE_NAME}")):
            if is_plain(path.parent.name):
                self._load(path.parent.name)

    def close(self) -> None:
        for study in list(self.running.values()):
            self._close(study)
        os.close(self._lock)

    def folder_of(self, handle: str) -> Path:
        if handle not in self.running and handle not in self.ended:
            raise InputError(
                f"the service has no study {handle!r:.80}. {suggest(handle, [*self.running, *self.ended])}"
            )
        return self.folder / handle

    def submit(self, handle: str, study: Study, record_id: str) -> bool:
        """Returns False if it must wait for room. A study that is refused leaves the recorded one as it was."""
        old, folder = self.running.get(handle), self.folder / handle
        if not old and len(self.running) >= MOST_RUNNING:
            return False
        existed = folder.exists()
        if old:
            self._close(old)
        try:
            with contextlib.ExitStack() as on_error:
                record = on_error.enter_context(Record(folder, writing=True))
                _check_identity(record, record_id)
                hosted = HostedStudy(handle, Aggregator(record, study))
                _check_versions(record, study)
                record.set_fact(_ENDING, None)
                record.commit()
                on_error.pop_all()
        except Exception as error:
            if not existed:
                shutil.rmtree(folder, ignore_errors=True)
            elif old:
                self._load(handle)
            kind = InputError if isinstance(error, InputError) else CogfrontError
            raise kind(explain(error, handle).replace(str(folder), f"the service's study {handle}")) from None
        self._start(hosted, rest=old is not None)
        return True

    def cancel(self, handle: str, *, delete: bool) -> pb.StudyStatus:
        folder = self.folder_of(handle)
        if handle in self.ended and self.ended[handle].state == "failed" and not delete:
            self._load(handle)  # or it would resume at the next start
        if study := self.running.get(handle):
            self._end(study, "cancelled")
        if not delete:
            return self.ended[handle]
        shutil.rmtree(folder)
        log("study deleted", study=handle)
        return self.ended.pop(handle)

    def commit(self) -> bool:
        """Returns whether a study ended."""
        ended = False
        for study in list(self.running.values()):
            with study.guarded():
                if not study.closed:
                    study.aggregator.commit()
            if study.closed or study.aggregator.finished:
                self._end(study, "finished")
                ended = True
        return ended

    def _load(self, handle: str) -> None:
        try:
            with contextlib.ExitStack() as unless_running:
                record = unless_running.enter_context(Record(self.folder / handle, writing=True))
                if ending := record.fact(_ENDING):
                    self.ended[handle] = json_format.ParseDict(ending | {"handle": handle}, pb.StudyStatus())
                elif record.fact("id"):
                    self._start(HostedStudy(handle, Aggregator(record)), rest=True)
                    unless_running.pop_all()
        except Exception as error:
            self.ended[handle] = pb.StudyStatus(handle=handle, state="failed", problem=explain(error, handle))
            warn("study failed", study=handle, problem=self.ended[handle].problem)

    def _start(self, study: HostedStudy, *, rest: bool) -> None:
        study.resting_seconds = self._resting_seconds * rest
        self.running[study.handle] = self.by_id[study.aggregator.id] = study
        self.ended.pop(study.handle, None)
        log("study running", study=study.handle)

    def _end(self, study: HostedStudy, state: str) -> None:
        was_sound, study.closed = not study.closed, True
        with study.guarded():
            if was_sound:
                study.aggregator.record.set_fact(_ENDING, json_format.MessageToDict(study.status(state)))
                study.aggregator.commit()
        status = self.ended[study.handle] = study.status("failed" if study.problem else state)
        (warn if study.problem else log)(f"study {status.state}", study=study.handle, problem=study.problem)
        self._close(study)

    def _close(self, study: HostedStudy) -> None:
        with study.guarded():
            if not study.closed:
                study.aggregator.commit()
        study.closed = True
        study.aggregator.record.close()
        del self.running[study.handle]
        self.by_id.pop(study.aggregator.id, None)


def _check_identity(record: Record, record_id: str) -> None:
    if record_id and record.fact("id") != record_id:
        raise InputError(
            "the folder for the results holds a record that this service does not have. Write to another folder."
        )


def _check_versions(record: Record, study: Study) -> None:
    for name, theory in study.theories.items():
        if (plan := TheoryLog(record, name).plan()) and theory.version not in (None, plan.version):
            raise InputError(
                f"{record.folder}: holds results of {name!r} from the model {plan.model!r}, version {plan.version!r}. "
                f"The model is now version {theory.version!r}. Put the old model back, or write to another folder."
            )
