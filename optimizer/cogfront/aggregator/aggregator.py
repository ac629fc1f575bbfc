"""One study's aggregator. A carrier takes steps and tasks from it, and brings back proposals and results."""

import itertools
import math
import secrets
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cogfront.aggregator.admission import admit
from cogfront.aggregator.round import Work
from cogfront.aggregator.search_run import SearchRun, searches_of
from cogfront.aggregator.status import Stage, TheoryStatus
from cogfront.aggregator.theory_run import TheoryRun
from cogfront.record.record import Record
from cogfront.record.search_log import StoredBlock, Tile
from cogfront.study.study import Study
from cogfront_proto.arrays import pack
from cogfront_proto.v1.fitness_pb2 import DescribeRequest
from cogfront_proto.v1.search_pb2 import Proposal, Step
from cogfront_proto.v1.worker_pb2 import Block, Result, Task

# Long enough to make a message's cost small, and short enough to lose little and to share the workers fairly.
_TASK_SECONDS = 0.1
_LEAST_SECONDS_WORTH_SPLITTING = 0.001


class Malformed(ValueError):
    """A result that does not answer its task."""


class Sent(NamedTuple):
    theory: TheoryRun
    experiment: str
    work: Work | None = None  # None for a description
    tile: Tile = Tile(0, 0, 0, 0)


class Aggregator:
    """Call `commit` before anything that was taken is sent, or anything that was brought is acknowledged."""

    def __init__(self, record: Record, study: Study | None = None, *, verify_models: bool = False) -> None:
        """With no `study`, carry on with the recorded one. Raises InputError if `study` cannot continue it."""
        renamed = admit(record, study) if study else set()
        self.record, self.study = record, record.study
        self.id: str = record.fact("id")
        self.theories = {
            name: TheoryRun(record, name, verify=verify_models or name in renamed) for name in self.study.theories
        }
        self._members = {search: [self.theories[n] for n in names] for search, names in searches_of(self.study).items()}
        self._search_of = {theory.name: search for search, members in self._members.items() for theory in members}
        self._searches: dict[str, SearchRun] = {}
        self._out: dict[str, Sent] = {}
        self._tickets = (f"{life}{number}" for life in [secrets.token_hex(4)] for number in itertools.count())
        for theory in self.theories.values():
            self._settle(theory)

    def commit(self) -> None:
        self.record.commit()

    @property
    def finished(self) -> bool:
        return all(self._stage(theory) in ("done", "stopped") for theory in self.theories.values())

    def take_steps(self) -> Iterator[Step]:
        for search in self._searches.values():
            if search.step is not None and not search.stopped:
                step, search.step = search.step, None
                step.study = self.id
                yield step

    def on_proposal(self, proposal: Proposal) -> bool:
        """Returns False for one that was not awaited."""
        search = self._searches.get(proposal.search)
        if search is None or not search.on_proposal(proposal):
            return False
        self._settle(search.theories[0])
        return True

    def theories_with_work(self) -> list[TheoryRun]:
        return [one for one in self.theories.values() if not one.stopped and (one.to_describe or self._next_work(one))]

    def take_task(self, theory: TheoryRun, workers: int = 1) -> Task | None:
        """The theory's next task, sized to share its waiting runs among `workers`. None if it must wait."""
        if theory.stopped:
            return None
        if theory.to_describe:
            experiment, task_id = theory.to_describe.pop(0), f"describe:{next(self._tickets)}"
            self._out[task_id] = Sent(theory, experiment)
            request = DescribeRequest(experiment=self.study.experiment_messages.get(experiment))
            return Task(study=self.id, id=task_id, describe=request)
        if (work := self._next_work(theory)) is None:
            return None
        room = math.inf
        if self.study.search.parallel:
            room = self.study.search.parallel * work.batch.message.runs * len(work.batch.works) - theory.runs_out
        seconds = theory.seconds_per_run.get(work.asked.experiment, math.inf)
        share = max(math.ceil(work.grid.states.size / workers), _LEAST_SECONDS_WORTH_SPLITTING / seconds)
        most_runs = int(min(share, _TASK_SECONDS / seconds, room))
        unit = work.grid.next_tile(most_runs)
        tile = work.grid.with_next_units(unit, most_runs)
        if tile.size > room and theory.runs_out:
            return None
        work.grid.send(tile)
        theory.runs_out += tile.size
        task_id = ":".join([work.key, *map(str, tile), next(self._tickets)])
        self._out[task_id] = Sent(theory, work.asked.experiment, work, tile)
        return Task(
            study=self.id,
            id=task_id,
            evaluate=work.request(tile),
            model_version=work.batch.plan.version,
            scored=pack(work.asked.scored),
            each_run=work.answers.needs_each_run(tile),
            batch_genotypes=unit.shape[0] if tile != unit else 0,
        )

    def tasks_out(self, model: str) -> list[str]:
        return [task_id for task_id, sent in self._out.items() if sent.theory.model == model]

    def release(self, task_id: str) -> None:
        """Take back a task that never reached a model. It is offered again, and nothing counts against it."""
        if sent := self._call_in(task_id):
            if sent.work:
                sent.work.grid.release(sent.tile)
            else:
                sent.theory.to_describe.append(sent.experiment)

    def reclaim(self, task_id: str, model: str, version: str) -> TheoryRun | None:
        """Count a task as out after all, if a worker turns out to hold it and its runs are still waiting."""
        sent = self._sent_earlier(task_id, version)
        if sent is None or sent.work is None or sent.theory.model != model or not sent.work.grid.all_waiting(sent.tile):
            return None
        sent.work.grid.send(sent.tile)
        sent.theory.runs_out += sent.tile.size
        self._out[task_id] = sent
        return sent.theory

    def pardon(self, task_id: str, version: str) -> None:
        """Undo the count against a task that was reported lost, but whose worker was only out of reach."""
        if (sent := self._sent_earlier(task_id, version)) and sent.work:
            sent.work.grid.pardon(sent.tile)

    def is_last_attempt(self, task_id: str) -> bool:
        sent = self._out[task_id]
        return sent.work is not None and sent.work.grid.is_last_attempt(sent.tile)

    def on_result(self, result: Result, model: str) -> bool:
        """`model` is where the carrier knows the result came from. Returns False for a repeated or unasked-for result,
        and raises Malformed for a malformed one, whose work then counts as lost."""
        sent = self._out.get(result.task_id)
        if sent is None and result.HasField("block"):
            sent = self._sent_earlier(result.task_id, result.model_version)
        if sent is None or sent.theory.model != model:
            return False
        self._call_in(result.task_id)
        theory = sent.theory
        if theory.stopped:
            return False
        try:
            if result.WhichOneof("outcome") in (None, "description" if sent.work else "block"):
                raise ValueError("the result does not answer its task")
            return self._apply(result, sent)
        except ValueError as error:
            lost = Result()
            lost.lost.reason = f"the worker's answer was malformed: {error}"
            self._apply(lost, sent)
            raise Malformed(error) from error
        finally:
            self._settle(theory)

    def status(self) -> list[TheoryStatus]:
        tasks_out = Counter(sent.theory.name for sent in self._out.values())
        return [self._status(theory, tasks_out[name]) for name, theory in self.theories.items()]

    def _apply(self, result: Result, sent: Sent) -> bool:
        theory, experiment, work, tile = sent
        if work is None:
            theory.described(experiment, result)
            return True
        if not work.grid.holds(tile):  # another result came first
            if work.grid.unfinished:
                work.grid.release(tile)
            return False
        if result.HasField("lost"):
            if work.grid.lose(tile):
                self._store(work, tile, work.answers.failed_block(result.lost))
                self._search(theory).on_crash(work, result.lost.reason, result.lost.log)
        elif not result.HasField("block"):
            theory.stop_for(result, experiment)
        elif result.model_version != work.batch.plan.version:
            theory.stop(
                f"the model answered as version {result.model_version!r:.80}, but its results so far are from "
                f"{work.batch.plan.version!r}. Put that version back and run the study again."
            )
        else:
            self._store(work, tile, result.block)
            if 0 < result.seconds < math.inf:
                latest = max(result.seconds / tile.size, 1e-9)
                theory.seconds_per_run[experiment] = math.sqrt(latest * theory.seconds_per_run.get(experiment, latest))
        return True

    def _store(self, work: Work, tile: Tile, block: Block) -> None:
        work.add(tile, block)
        batch = work.batch
        log = self._searches[self._search_of[batch.plan.theory]].log
        log.add_block(StoredBlock(batch.round, batch.index, work.asked.experiment, tile, block))

    def _call_in(self, task_id: str) -> Sent | None:
        if sent := self._out.pop(task_id, None):
            sent.theory.runs_out -= sent.tile.size
        return sent

    def _sent_earlier(self, task_id: str, version: str) -> Sent | None:
        """A task that is no longer out, such as one from before a restart, if its runs are still wanted."""
        key, *numbers = task_id.split(":", 5)[:5]
        if len(numbers) != 4 or not all(n.isdecimal() and len(n) < 10 for n in numbers):
            return None
        for search in self._searches.values():
            work = search.works.get(key)
            if work and work.batch.plan.version == version and work.grid.holds(tile := Tile(*map(int, numbers))):
                return Sent(self.theories[work.batch.plan.theory], work.asked.experiment, work, tile)
        return None

    def _settle(self, theory: TheoryRun) -> None:
        """Start, advance or stop the theory's search, after something has happened to the theory."""
        name = self._search_of[theory.name]
        members = self._members[name]
        if name in self._searches:
            self._searches[name].advance()
        elif all(member.entrant and not member.stopped for member in members):
            self._searches[name] = SearchRun(self.record, name, members)
        if culprit := next((member for member in members if member.stopped), None):
            for member in members:
                member.stop(f"it is searched together with {culprit.name!r}, which has stopped.")

    def _search(self, theory: TheoryRun) -> SearchRun:
        return self._searches[self._search_of[theory.name]]

    def _open_works(self, theory: TheoryRun) -> Iterator[Work]:
        search = self._searches.get(self._search_of[theory.name])
        return (work for work in (search.works.values() if search else ()) if work.batch.plan.theory == theory.name)

    def _next_work(self, theory: TheoryRun) -> Work | None:
        return next((work for work in self._open_works(theory) if work.grid.waiting), None)

    def _stage(self, theory: TheoryRun) -> Stage:
        if theory.stopped:
            return "stopped"
        if (search := self._searches.get(self._search_of[theory.name])) is None:
            return "starting"
        if search.finished:
            return "done"
        return "confirming" if search.rounds and search.rounds[0].batches[0].confirms else "searching"

    def _status(self, theory: TheoryRun, tasks_out: int) -> TheoryStatus:
        search, works = self._searches.get(self._search_of[theory.name]), list(self._open_works(theory))
        begun = sum(
            (1 - w.grid.unfinished / w.grid.states.size) * w.batch.evaluations / len(w.batch.works) for w in works
        )
        return TheoryStatus(
            theory=theory.name,
            model=theory.model,
            stage=self._stage(theory),
            evaluations=theory.standing.evaluations + begun,
            budget=self.study.search.budget,
            failed_runs=sum(theory.standing.failures.values()) + sum(w.answers.failure_counts.total() for w in works),
            tasks_out=tasks_out,
            awaits_optimizer=search is not None and search.awaits_proposal and not theory.stopped,
            problem=theory.stopped,
            bad_input=theory.bad_input,
        )
