"""Runs studies on a service as `run_locally` runs them here: each ends as a record in its job's folder."""

import contextlib
import time
from collections.abc import Iterable
from typing import NamedTuple, cast

from cogfront.aggregator.status import Stage, TheoryStatus
from cogfront.carriers.local.carrier import Job, Watcher
from cogfront.carriers.nats import folder
from cogfront.carriers.nats.client import Service
from cogfront.carriers.nats.submission import ORIGIN, Preparer
from cogfront.study.study import Study
from cogfront_adapter.errors import CogfrontError, InputError
from cogfront_adapter.service.broker import Broker
from cogfront_proto.v1 import service_pb2 as pb

_MOST_AT_ONCE = 64
_TICK_SECONDS = 0.2


def run_on_nats(jobs: Iterable[Job], broker: Broker, watcher: Watcher | None = None) -> None:
    """Submit or resume studies, follow them and fetch their records. They carry on if this is interrupted."""
    with contextlib.closing(Follower(broker, watcher)) as follower:
        follower.run(jobs)


class Submission(NamedTuple):
    job: Job
    handle: str
    study: Study  # as it travels
    record_id: str  # of the results that the folder already holds


class Follower:
    def __init__(self, broker: Broker, watcher: Watcher | None) -> None:
        self._watcher = watcher
        self._service = Service(broker, self._on_wait)
        self._preparer = Preparer()
        self._following: dict[str, Job] = {}
        self._theories: dict[str, list[TheoryStatus]] = {}

    def close(self) -> None:
        self._preparer.close()
        self._service.close()

    def run(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self.submit(self.prepare(job))
            self.follow(until_left=_MOST_AT_ONCE - 1)
        self.follow()

    def prepare(self, job: Job, handle: str | None = None) -> Submission:
        """Check all that can be checked here. The name on the service is `handle`, the folder's or a new one."""
        handle, study = folder.handle_of(job.folder, handle), self._preparer.prepare(job.study)
        if (record_id := folder.record_id_to_keep(job.folder, study)) and not handle:
            raise InputError(
                f"{job.folder}: holds the results of a local run, which a service cannot continue. Write to another "
                "folder with --out."
            )
        return Submission(job, handle or folder.new_handle(job.study), study, record_id)

    def submit(self, submission: Submission) -> None:
        job, handle, study, record_id = submission
        if not record_id:  # first, so that no interruption can leave a study that nobody knows of
            folder.tie(job.folder, handle)
        self._following[handle] = job
        while not self._service.submit(handle, study, record_id):
            self._on_wait("room on the service, which is running as many studies as it can")
            time.sleep(1)

    def follow(self, until_left: int = 0) -> None:
        if not until_left:
            self._preparer.close()
            self._preparer = Preparer()
        while len(self._following) > until_left:
            for status in self._service.studies(list(self._following), _TICK_SECONDS):
                self._on_status(status)

    def _on_status(self, status: pb.StudyStatus) -> None:
        handle, job = status.handle, self._following[status.handle]
        self._theories[handle] = theories = [_theory_status(theory) for theory in status.theories]
        if self._watcher:
            self._watcher(job, theories, list(status.awaited))
        if refusal := next((theory.problem for theory in theories if theory.bad_input), None):
            others = f"\nThe other theories carry on: see `cogfront status {handle}`." * (len(theories) > 1)
            raise InputError(refusal.replace(ORIGIN, job.study.origin) + others)
        if status.state == "failed":
            raise CogfrontError(status.problem)
        if status.state == "cancelled":
            raise CogfrontError(f"the study {handle} was cancelled. The same command resumes it.")
        if status.state == "finished":
            folder.fetch(self._service, handle, job.folder)
            del self._following[handle], self._theories[handle]

    def _on_wait(self, awaited: str) -> None:
        if self._watcher:
            for handle, job in self._following.items():
                self._watcher(job, self._theories.get(handle, []), [awaited])


def _theory_status(one: pb.TheoryProgress) -> TheoryStatus:
    return TheoryStatus(
        theory=one.theory,
        model=one.model,
        stage=cast(Stage, one.stage),
        evaluations=one.evaluations,
        budget=one.budget or None,
        failed_runs=one.failed_runs,
        tasks_out=one.tasks_out,
        awaits_optimizer=one.awaits_optimizer,
        problem=one.problem,
        bad_input=one.bad_input,
    )
