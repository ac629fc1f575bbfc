"""One search in a running study: the exchange of steps and proposals with an optimizer."""

from collections import deque
from collections.abc import Sequence

from cogfront.aggregator.round import OpenRound, Work
from cogfront.aggregator.theory_run import TheoryRun
from cogfront.record.record import Record
from cogfront.record.search_log import Marks, SearchLog, Told
from cogfront.search.method import Problem
from cogfront.study.study import Study
from cogfront_proto.v1 import search_pb2 as pb

# A theory stops if this many evaluations give it no score, or if the first runs of this many genotypes all crash.
HOPELESS_EVALUATIONS = 30
HOPELESS_CRASHES = 10
_MOST_EVENTS_BETWEEN_CHECKPOINTS = 16


def searches_of(study: Study) -> dict[str, list[str]]:
    """Each search's name and its theories."""
    if study.search.steps_theories_together:
        return {"": list(study.theories)}
    return {name: [name] for name in study.theories}


class SearchRun:
    """Made once its theories all have plans. It tells the optimizer one event at a time."""

    def __init__(self, record: Record, name: str, theories: Sequence[TheoryRun]) -> None:
        self.study, self.name, self.theories = record.study, name, theories
        self.log = SearchLog(record, name)
        self._budgets: list[int] = record.fact("budgets")
        self._entrants = {theory.name: theory.entrant for theory in theories if theory.entrant}
        # A theory that joins late starts with the latest budget.
        self.marks = self.log.marks() or Marks(budgets=len(self._budgets) - 1)
        self._told, self._proposed, finished = self.log.counts()
        self.rounds = deque(OpenRound.load(self._entrants, self.log, n + 1) for n in range(finished, self._proposed))
        self.works = {work.key: work for one in self.rounds for work in one.works}
        self._checkpoint_bytes = self._bytes_since_checkpoint = self._events_since_checkpoint = 0
        self._optimizer_has_state = False
        self.step: pb.Step | None = None  # waiting to be sent
        self.resend()
        self.advance()

    @property
    def awaits_proposal(self) -> bool:
        return self.marks.answered < self._told

    @property
    def stopped(self) -> bool:
        return any(theory.stopped for theory in self.theories)

    @property
    def finished(self) -> bool:
        return self.stopped or not (self.awaits_proposal or self.rounds)

    def advance(self) -> None:
        """Tell the optimizer the next thing, if there is one and it is listening."""
        if self.awaits_proposal or self.stopped:
            return
        if self.rounds and self.rounds[0].finished:
            self._close(self.rounds.popleft())
        elif not self.rounds and self.marks.budgets < len(self._budgets):
            # Each budget is finished before the next begins, so the result does not depend on when it was raised.
            budget = self._budgets[self.marks.budgets]
            self.marks.budgets += 1
            self.log.set_marks(self.marks)
            self._tell(Told(budget=budget), pb.Event(budget=budget))

    def resend(self) -> None:
        """Ask again, with all that an optimizer needs to restore the search."""
        if not self.awaits_proposal:
            return
        position, checkpoint = self.log.checkpoint()
        events = [
            pb.Event(budget=told.budget)
            if told.round is None
            else OpenRound.load(self._entrants, self.log, told.round).feedback()
            for told in self.log.events(position)
        ]
        settings = self.study.search.model_copy(update={"budget": None})
        plans = [entrant.plan for entrant in self._entrants.values()]
        problem = Problem(seed=self.study.seed, criteria=self.study.searched, settings=settings, plans=plans)
        self.step = pb.Step(
            search=self.name,
            position=position,
            events=events,
            problem_json=problem.model_dump_json(),
            checkpoint=checkpoint,
            wants_checkpoint=position > 0 or len(events) > 1,
        )

    def on_proposal(self, proposal: pb.Proposal) -> bool:
        if not self.awaits_proposal or proposal.position != self._told or self.stopped:
            return False
        if proposal.needs_state:
            self.resend()
            return True
        if proposal.error:
            for theory in self.theories:
                theory.stop(proposal.error)
            return True
        self.step, self._optimizer_has_state = None, True
        for message in proposal.rounds:
            self._proposed += 1
            self.rounds.append(OpenRound(self._entrants, self._proposed, message))
            self.log.add_round(self._proposed, message)
            for work in self.rounds[-1].works:
                self.works[work.key] = work
                work.grid.first_runs_first = HOPELESS_CRASHES * (self._proposed == 1)
        if proposal.HasField("checkpoint"):
            self.log.set_checkpoint(self._told, proposal.checkpoint)
            self._checkpoint_bytes = proposal.checkpoint.ByteSize()
            self._bytes_since_checkpoint = self._events_since_checkpoint = 0
        self.marks.answered, self.marks.converged = self._told, proposal.converged
        self.log.set_marks(self.marks)
        if not self.rounds:
            self._stop_the_hopeless(after=1)
        self.advance()
        return True

    def on_crash(self, work: Work, reason: str, log: str) -> None:
        """Each crash costs restarts, so do not sit through a whole round of a model that never finishes a run."""
        opening = work.grid.done[:HOPELESS_CRASHES, 0] & ~work.answers.completed[:HOPELESS_CRASHES, 0]
        decides = work.batch.works.index(work) in work.batch.layout.searched_experiments
        if work.batch.round == 1 and decides and opening.sum() == HOPELESS_CRASHES:
            theory = next(theory for theory in self.theories if theory.name == work.batch.plan.theory)
            theory.stop(f"its first {HOPELESS_CRASHES} evaluations all failed, the last with: {reason}\n{log}".strip())

    def _close(self, finished: OpenRound) -> None:
        for theory in self.theories:
            own = [batch for batch in finished.batches if batch.plan.theory == theory.name]
            theory.add_round(finished.number, own, confirms=finished.batches[0].confirms)
        for work in finished.works:
            del self.works[work.key]
        self._stop_the_hopeless(after=HOPELESS_EVALUATIONS)
        self._tell(Told(round=finished.number), finished.feedback())
        for batch in finished.batches:
            batch.works.clear()  # frees the arrays now, not at the next collection of cycles

    def _stop_the_hopeless(self, after: int) -> None:
        for theory in self.theories:
            if not len(theory.standing.searched) and theory.standing.evaluations >= after:
                theory.stop_as_hopeless()

    def _tell(self, told: Told, event: pb.Event) -> None:
        self.log.add_event(self._told, told)
        self._told += 1
        if not self._optimizer_has_state:
            self.resend()
            return
        # Checkpoints cost no more than the results do, and restoring one replays only a few rounds.
        self._bytes_since_checkpoint += event.ByteSize()
        self._events_since_checkpoint += 1
        due = (
            self._bytes_since_checkpoint >= 2 * self._checkpoint_bytes
            or self._events_since_checkpoint >= _MOST_EVENTS_BETWEEN_CHECKPOINTS
        )
        self.step = pb.Step(search=self.name, position=self._told - 1, events=[event], wants_checkpoint=due)
