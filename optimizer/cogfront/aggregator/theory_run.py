"""One theory in a running study: learning what its model is, and keeping its standing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cogfront.aggregator.round import Entrant, OpenBatch
from cogfront.aggregator.standing import Standing, best_of
from cogfront.record.record import Record
from cogfront.record.theory_log import HistoryRow, TheoryLog
from cogfront.search import state
from cogfront.study.plan import experiments_for, make_plan
from cogfront_adapter.errors import InputError
from cogfront_adapter.names import printable
from cogfront_adapter.perform import LONGEST_LOG
from cogfront_proto.v1.worker_pb2 import Problem, Result

NO_EXPERIMENT = ""
_MOST_REASONS = 40
_DESCRIBE_ATTEMPTS = 3


class TheoryRun:
    def __init__(self, record: Record, name: str, *, verify: bool) -> None:
        """With `verify`, a recorded plan is used only once the model has described itself in the same way again."""
        self.study, self.name = record.study, name
        self.model = self.study.theories[name].model
        self.log = TheoryLog(record, name)
        self.standing = Standing.load(self.log)
        self.stopped = self.log.stopped()
        self.bad_input = False
        self.runs_out = 0
        self.seconds_per_run: dict[str, float] = {}  # by experiment
        self._folder = record.folder
        self._recorded = self.log.plan()
        self.entrant = Entrant(self.study, self._recorded) if self._recorded and not verify else None
        self.to_describe = [] if self.entrant else [NO_EXPERIMENT]
        self._descriptions: dict[str, Result] = {}
        self._needed: list[str] = []
        self._losses: Counter[str] = Counter()

    def stop(self, reason: str, *, bad_input: bool = False) -> None:
        if self.stopped:
            return
        self.stopped, self.bad_input = printable(reason, keep="\n\t"), bad_input  # it may quote a lab
        # A changed model says nothing against the recorded results, which stay as they are.
        if not (bad_input and len(self.standing.searched)):
            self.log.set_stopped(self.stopped)

    def stop_for(self, result: Result, experiment: str) -> None:
        """Stop on a result that says that the model cannot start, or cannot take the experiment."""
        problem: Problem = getattr(result, str(result.WhichOneof("outcome")))
        text = f"{problem.reason[:LONGEST_LOG]}\n{problem.log[-LONGEST_LOG:]}".strip()
        if result.HasField("refused"):
            subject = f"the model cannot take the experiment {experiment!r}: " if experiment else ""
            self.stop(f"{self.study.origin}: theories.{self.name}: {subject}{text}", bad_input=True)
        else:
            self.stop(f"the model cannot run: {text}")

    def described(self, experiment: str, result: Result) -> None:
        """Take the description for no experiment, which lists the measures, and then one for each that they cover."""
        self._losses[experiment] += result.HasField("lost")
        if result.HasField("lost") and self._losses[experiment] < _DESCRIBE_ATTEMPTS:
            self.to_describe.append(experiment)
            return
        if not result.HasField("description"):
            self.stop_for(result, experiment)
            return
        self._descriptions[experiment] = result
        if experiment == NO_EXPERIMENT:
            self._needed = experiments_for(result.description, self.study.criteria)
            self.to_describe += self._needed
        if len(self._descriptions) > len(self._needed):
            try:
                self._plan()
            except InputError as error:
                self.stop(str(error), bad_input=True)

    def _plan(self) -> None:
        by_experiment = {name: self._descriptions[name].description for name in self._needed}
        plan = make_plan(self.study, self.name, self._descriptions[NO_EXPERIMENT].description, by_experiment)
        if self._recorded and plan != self._recorded:
            raise InputError(
                f"{self._folder}: holds results of {self.name!r} from the model {self._recorded.model!r}, version "
                f"{self._recorded.version!r}. The model is now {plan.model!r}, version {plan.version!r}, or declares "
                "something else. Put the old model back, or write to another folder."
            )
        self.log.set_plan(plan)
        self.entrant = Entrant(self.study, plan)

    def add_round(self, number: int, batches: Sequence[OpenBatch], *, confirms: bool) -> None:
        """`batches` are this theory's in a finished round."""
        standing, columns = self.standing, self.study.front_columns
        if batches:
            standing.is_confirmed = confirms
            scored = [batch.scored for batch in batches]
            if confirms:
                standing.confirmed = best_of(scored, columns)
            else:
                standing.searched = best_of([standing.searched, *scored], columns)
        elif confirms:
            return
        for batch in batches:
            standing.evaluations += batch.evaluations
            for work in batch.works:
                standing.runs += work.answers.completed.size
                for reason, count in sorted(work.answers.failure_counts.items()):
                    known = reason in standing.failures or len(standing.failures) < _MOST_REASONS
                    label = reason if known else "other reasons"
                    standing.failures[label] = standing.failures.get(label, 0) + count
                    if example := work.answers.failures.get(reason):
                        standing.failure_logs.setdefault(label, example.log)
        self.log.set_standing(state.save(standing))
        best = standing.front.scores[:, columns].min(axis=0) if len(standing.front) else np.full(len(columns), np.nan)
        genotypes = sum(len(batch.genotypes) for batch in batches)
        self.log.add_history(
            HistoryRow(number, "confirm" if confirms else "search", standing.evaluations, genotypes, best)
        )

    def stop_as_hopeless(self) -> None:
        failures = self.standing.failures
        if not failures:
            self.stop(
                f"none of its first {self.standing.evaluations} evaluations gave a value for every row that has data."
            )
            return
        reason = max(failures, key=failures.__getitem__)
        log = self.standing.failure_logs.get(reason, "")
        self.stop(f"its first {self.standing.evaluations} evaluations all failed, most with: {reason}\n{log}".strip())
