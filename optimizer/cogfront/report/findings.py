"""What a record says, gathered for the tables and figures."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cogfront.aggregator.round import Entrant, OpenRound
from cogfront.aggregator.search_run import searches_of
from cogfront.aggregator.standing import Front, Standing
from cogfront.criteria.dominance import best_compromise, nondominated, span
from cogfront.record.record import Record
from cogfront.record.search_log import SearchLog
from cogfront.record.theory_log import HistoryRow, TheoryLog
from cogfront.study.plan import Plan
from cogfront.study.study import Study
from cogfront_proto.arrays import Flags, Integers


class Best(NamedTuple):
    score: float
    error: float
    member: int


@dataclass
class TheoryFindings:
    name: str
    search: str  # the name of its search in the record
    plan: Plan | None
    standing: Standing
    front: Front  # in a fixed order: by the first criterion, then the next
    on_global_front: Flags
    history: list[HistoryRow]
    finished: bool
    converged: bool
    stopped: str
    held_out: list[int]  # among the criteria

    def best(self, column: int) -> Best | None:
        """Its lowest score on a criterion, if it has one.

        A held-out criterion may play no part in choosing a genotype, so it is read from the compromise.
        """
        if not len(self.front):
            return None
        scores = self.front.scores[:, column]
        member = self.compromise if column in self.held_out else int(scores.argmin())
        score = float(scores[member])
        return Best(score, float(self.front.errors[member, column]), member) if np.isfinite(score) else None

    @cached_property
    def compromise(self) -> int:
        """The member that does best with all the criteria weighted equally, apart from those held out."""
        return best_compromise(np.delete(self.front.scores, self.held_out, axis=1))

    def spanning(self, count: int) -> Integers:
        """All the members, or about `count` that span the front, with the compromise among them."""
        if len(self.front) <= count:
            return np.arange(len(self.front))
        return np.union1d(span(np.delete(self.front.scores, self.held_out, axis=1), count), [self.compromise])

    @property
    def label(self) -> str:
        return self.name + " (provisional)" * (not self.settled)

    @property
    def settled(self) -> bool:
        """Whether its front is final."""
        return self.finished or bool(self.stopped)

    @property
    def provisional(self) -> bool:
        """Whether the scores are still those that selected the genotypes, and so flatter them."""
        return self.plan is not None and self.plan.stochastic and not self.standing.is_confirmed


@dataclass
class Findings:
    study: Study
    theories: list[TheoryFindings]
    budgets: list[int]  # 0: until convergence
    software: list[dict[str, str]]

    @property
    def finished(self) -> bool:
        return all(theory.settled for theory in self.theories)

    @property
    def scored(self) -> list[TheoryFindings]:
        return [theory for theory in self.theories if len(theory.front)]

    @property
    def notices(self) -> list[str]:
        """What must be said wherever these results are shown."""
        unfinished = "" if self.finished else "Provisional: the study has not finished."
        if any(theory.provisional for theory in self.scored):
            unfinished += " Some scores are not yet confirmed on fresh seeds, and flatter their theories."
        return [notice for notice in (self.study.note, unfinished) if notice]

    def mark_global_front(self) -> None:
        if scored := self.scored:
            flags = nondominated(np.vstack([theory.front.scores[:, self.study.front_columns] for theory in scored]))
            ends = np.cumsum([len(theory.front) for theory in scored])
            for theory, own in zip(scored, np.split(flags, ends[:-1]), strict=True):
                theory.on_global_front = own


def load_findings(folder: Path) -> Findings:
    with Record(folder) as record:
        return read_findings(record)


def read_findings(record: Record) -> Findings:
    study, budgets = record.study, record.fact("budgets")
    theories = [
        _theory(record, search, name, len(budgets)) for search, names in searches_of(study).items() for name in names
    ]
    findings = Findings(study, theories, budgets, record.fact("software"))
    findings.mark_global_front()
    return findings


def _theory(record: Record, search: str, name: str, budgets: int) -> TheoryFindings:
    log, search_log = TheoryLog(record, name), SearchLog(record, search)
    standing, plan, stopped, marks = Standing.load(log), log.plan(), log.stopped(), search_log.marks()
    told, proposed, closed = search_log.counts()
    finished = (
        marks is not None and (marks.answered, marks.budgets, proposed) == (told, budgets, closed) and not stopped
    )
    front = standing.front
    if (stopped or finished) and plan and plan.stochastic:  # scores that will never be confirmed are no result
        standing.is_confirmed, front = True, standing.confirmed
    if len(front):
        front = front.take(np.lexsort(front.scores[:, record.study.front_columns].T[::-1]))
    converged = finished and marks is not None and bool(marks.converged)
    return TheoryFindings(
        name=name,
        search=search,
        plan=plan,
        standing=standing,
        front=front,
        on_global_front=np.zeros(len(front), bool),
        history=log.history(),
        finished=finished,
        converged=converged,
        stopped=stopped,
        held_out=[column for column, criterion in enumerate(record.study.criteria) if criterion.held_out],
    )


def recorded_round(record: Record, theory: str, number: int) -> OpenRound:
    """A round with all that was answered in it, such as the predictions of a front's member."""
    search, names = next(item for item in searches_of(record.study).items() if theory in item[1])
    entrants = {name: Entrant(record.study, plan) for name in names if (plan := TheoryLog(record, name).plan())}
    return OpenRound.load(entrants, SearchLog(record, search), number)
