"""Runs a method through a budget: rounds of search, then one round of confirmation."""

from dataclasses import dataclass

import numpy as np

from cogfront.search import reserve, state
from cogfront.search.method import Candidates, Problem, Scored
from cogfront.search.methods import make_method
from cogfront.study.requests import stable_number
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import pack, unpack
from cogfront_proto.v1 import search_pb2 as pb


@dataclass
class Account:
    """One theory's spending, in evaluations."""

    spent: int = 0
    limit: int = 0  # where searching must stop
    reserve: int = 0  # for the coming confirmation
    last_reserve: int = 0
    next_search_seed: int = 0
    next_confirm_seed: int = 0


@dataclass
class DriverState:
    method: object
    accounts: list[Account]
    position: int = 0  # events told
    rounds: int = 0
    open_rounds: int = 0
    budget: int = 0
    searching: bool = False


class Driver:
    def __init__(self, problem: Problem, checkpoint: pb.Checkpoint | None = None) -> None:
        self.problem = problem
        self.method = make_method(problem)
        self.state = DriverState(self.method.state, [Account() for _ in problem.plans])
        self._theories = [plan.theory for plan in problem.plans]
        self._cells = [len(plan.scorer(problem.criteria, 0).cells) for plan in problem.plans]
        if checkpoint:
            state.restore(self.state, checkpoint)

    def tell(self, event: pb.Event) -> list[pb.Round]:
        """Return the rounds that the event opens."""
        if event.HasField("feedback"):
            self.state.open_rounds -= 1
            if event.feedback.batches:
                self.method.learn([self._scored(batch) for batch in event.feedback.batches])
        else:
            self._begin(event.budget)
        state.settle(self.state)
        rounds = []
        while self.state.searching and self.state.open_rounds < self.method.open_rounds:
            batches = self._search()
            if not batches and self.state.open_rounds:
                break
            if not batches:
                self.state.searching = False
                batches = self._confirm()
            if batches:
                rounds.append(pb.Round(batches=batches))
                self.state.rounds += 1
                self.state.open_rounds += 1
            state.settle(self.state)
        self.state.position += 1
        return rounds

    def _begin(self, budget: int) -> None:
        self.state.budget, self.state.searching = budget, True
        for theory, account in enumerate(self.state.accounts):
            account.limit = self.method.usual_evaluations(theory)
            if budget:
                # Too small a raise would only swap a well confirmed front for a poorly confirmed one.
                left = budget - account.spent if budget - account.spent >= account.last_reserve else 0
                account.reserve = min(self._reserve(theory, budget), left)
                account.limit = account.spent + left - account.reserve
        if budget and self.problem.settings.method == "pooled":  # one population spends all the theories' budgets
            reserves = [self._reserve(theory, budget) for theory in range(len(self._theories))]
            enough = sum(budget - account.spent for account in self.state.accounts) >= sum(reserves)
            for account, kept in zip(self.state.accounts, reserves, strict=True):
                account.reserve, account.limit = (kept, budget - kept) if enough else (0, account.spent)

    def _reserve(self, theory: int, budget: int) -> int:
        return reserve.reserve(self.problem.plans[theory], budget, len(self.problem.criteria), self._cells[theory])

    def _search(self) -> list[pb.Batch]:
        rng = np.random.default_rng(stable_number(self.problem.seed, self._theories, self.state.rounds))
        allowance = [account.limit - account.spent for account in self.state.accounts]
        if max(allowance) <= 0:
            return []
        proposed = self.method.propose(rng, allowance, may_stop=not self.state.budget)
        return [self._batch(candidates, pb.STREAM_SEARCH) for candidates in proposed if len(candidates.genotypes)]

    def _confirm(self) -> list[pb.Batch]:
        batches = []
        for theory, (plan, account) in enumerate(zip(self.problem.plans, self.state.accounts, strict=True)):
            evaluations = account.reserve if self.state.budget else self._reserve(theory, account.spent)
            if not evaluations or not len(
                finalists := self.method.finalists(theory, reserve.members(plan, evaluations))
            ):
                continue
            account.last_reserve = evaluations
            each, extra = divmod(evaluations, len(finalists))
            for genotypes, count in ((finalists[:extra], each + 1), (finalists[extra:], each)):
                if len(genotypes):
                    batches.append(self._batch(Candidates(theory, genotypes, count), pb.STREAM_CONFIRM))
            account.next_confirm_seed += (each + 1) * plan.runs
        return batches

    def _batch(self, candidates: Candidates, stream: pb.Stream) -> pb.Batch:
        plan, account = self.problem.plans[candidates.theory], self.state.accounts[candidates.theory]
        count, runs = len(candidates.genotypes), candidates.evaluations * plan.runs
        account.spent += count * candidates.evaluations
        if stream == pb.STREAM_CONFIRM:
            first_seeds = np.full(count, account.next_confirm_seed)
        elif plan.stochastic:
            first_seeds = account.next_search_seed + np.arange(count) * (0 if candidates.share_seeds else runs)
            account.next_search_seed = int(first_seeds[-1]) + runs
        else:
            first_seeds = np.zeros(count, np.int64)
        return pb.Batch(
            theory=plan.theory,
            stream=stream,
            genotypes=pack(candidates.genotypes),
            runs=runs,
            first_seed=pack(first_seeds),
        )

    def _scored(self, message: pb.ScoredBatch) -> Scored:
        predicted = None
        if message.HasField("mean"):
            mean = unpack(message.mean)
            count = unpack(message.count) if message.HasField("count") else np.ones_like(mean)
            predicted = Summary(mean, count, unpack(message.spread) if message.HasField("spread") else 0 * count)
        batch = message.batch
        theory = self._theories.index(batch.theory)
        return Scored(
            theory, unpack(batch.genotypes), batch.runs, unpack(message.scores), unpack(message.completed), predicted
        )
