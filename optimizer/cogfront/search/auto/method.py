"""`method = "auto"`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cogfront.search.auto.gaussian_process import Tuning
from cogfront.search.auto.goals import Frame
from cogfront.search.auto.objective import Objective, Outputs
from cogfront.search.auto.pool import Pool, point_keys
from cogfront.search.auto.portfolio import Portfolio
from cogfront.search.auto.proposer import Proposer
from cogfront.search.auto.schedule import CAREFUL_EVALUATIONS, Schedule
from cogfront.search.auto.surrogate import Surrogate, tunings_needed
from cogfront.search.auto.variation import FRESH
from cogfront.search.method import Candidates, Problem, Scored
from cogfront.search.progress import recent_gain
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats, Integers

_CONVERGED_GAIN = 0.002
_CONVERGED_GAIN_WITH_NOISE = 0.03
_LARGEST_REMEMBERED_SPACE = 20_000
_ALWAYS_ENUMERATED = 100
_LEAST_FOR_A_SURROGATE = 3
_THOROUGH_EVALUATIONS = 10  # for each genotype of a small stochastic space, after which none is left to find


@dataclass
class State:
    tunings: list[Tuning]
    asked_points: Floats  # those not yet scored; in a small space, all ever asked
    pool: Pool = field(default_factory=Pool)
    portfolio: Portfolio = field(default_factory=Portfolio)
    open_operators: Integers = field(default_factory=lambda: np.zeros(0, np.int64))  # of the points not yet scored
    rugged: bool = False
    rounds: int = 0
    fits: int = 0
    asked: int = 0  # evaluations
    scored: int = 0
    asked_at_last_fit: int = 0


class Auto:
    def __init__(self, problem: Problem) -> None:
        (self._plan,) = problem.plans
        self._space = self._plan.space
        scorer = self._plan.scorer(problem.criteria, problem.settings.penalty)
        self._objective = Objective(scorer)
        residuals = sum(map(len, self._objective.cells_of))
        self._schedule = Schedule(
            self._plan, len(scorer.terms), len(scorer.cells), residuals, problem.settings.parallel
        )
        self._small = self._space.size <= _LARGEST_REMEMBERED_SPACE
        tunings = [Tuning.usual(max(self._space.coordinates, 1)) for _ in range(tunings_needed(self._objective))]
        self._now = State(tunings, np.zeros((0, self._space.coordinates)))
        self.state: object = self._now
        self.open_rounds = self._schedule.open_rounds
        self._surrogate: Surrogate | None = None  # of the pool and tunings as they stand

    def usual_evaluations(self, theory: int) -> int:
        return self._schedule.usual_budget

    def propose(self, rng: np.random.Generator, allowance: Sequence[int], may_stop: bool) -> list[Candidates]:
        now, left = self._now, allowance[0]
        if may_stop and self._has_settled():
            return []
        size, evaluations, with_surrogate = self._schedule.next_round(now.asked, now.asked_at_last_fit)
        evaluations = max(1, min(evaluations, left // size))
        size = min(size if now.rounds else self._schedule.opening, left // evaluations)
        unseen = self._unseen(min(left, _ALWAYS_ENUMERATED) if may_stop else left)
        if unseen is not None and (len(unseen) or not self._plan.stochastic or not self._space.coordinates):
            points, operators, evaluations = unseen[: max(size, 100)], None, 1
        elif len(now.pool) and now.pool.valid.sum() >= min(_LEAST_FOR_A_SURROGATE, self._space.size / 2):
            with np.errstate(all="ignore"):
                points, operators = self._improve(rng, size, with_surrogate)
        else:
            points, operators = self._space.sample(rng, size), None
            if not self._plan.stochastic:
                points = self._new_ones(points)
        if not len(points):
            return []
        now.rounds += 1
        now.asked += len(points) * evaluations
        now.asked_points = np.vstack(
            [now.asked_points, self._new_ones(points, or_all=False) if self._small else points]
        )
        now.open_operators = np.concatenate([now.open_operators, operators or np.full(len(points), FRESH)])
        # Fresh seeds for each genotype let the regression average the noise away.
        return [Candidates(0, self._space.genotypes(points), evaluations, share_seeds=False)]

    def learn(self, scored: Sequence[Scored]) -> None:
        now, (batch,) = self._now, scored
        count, before = len(batch.genotypes), len(now.pool)
        operators, now.open_operators = now.open_operators[:count], now.open_operators[count:]
        if not self._small:
            now.asked_points = now.asked_points[count:]
        with np.errstate(all="ignore"):
            now.pool.extend(self._observed(batch))
            rows = now.pool.merge_repeats()[before:]
            now.scored += count * batch.runs // self._plan.runs
            self._surrogate = None
            if not now.pool.valid.any():
                now.pool.keep(np.arange(len(now.pool))[-self._schedule.pool_size :])
                return
            if self._plan.stochastic and self._space.coordinates and now.pool.valid.sum() >= _LEAST_FOR_A_SURROGATE:
                now.pool.scores = self._fit(tune=True).denoised_scores()
            values = Frame(now.pool.scores).standing().table(now.pool.scores)
            if now.pool.valid[:before].any():
                gains = np.maximum(values[:, :before].min(axis=1, keepdims=True) - values[:, rows], 0)
                now.portfolio.credit(operators, gains.mean(axis=0))
            if len(now.pool) > self._schedule.pool_size:
                now.pool.thin(values, self._schedule.pool_size)
                self._surrogate = None

    def finalists(self, theory: int, count: int) -> Floats:
        pool = self._now.pool
        if not len(pool) or not pool.valid.any():
            return np.zeros((0, len(self._space.columns)))
        leaders = Frame(pool.scores).standing().table(pool.scores).argmin(axis=1)
        return self._space.genotypes(pool.points[list(dict.fromkeys(leaders.tolist()))[:count]])

    def converged(self) -> bool:
        tried_all = len(self._now.asked_points) >= self._space.size and self._small
        return (tried_all and self._now.scored >= _THOROUGH_EVALUATIONS * self._space.size) or self._has_settled()

    def _has_settled(self) -> bool:
        now, stochastic = self._now, self._plan.stochastic
        if self._small and len(now.asked_points) >= self._space.size and not (stochastic and self._space.coordinates):
            return not len(now.open_operators)
        # Noise hides progress, and on a rugged landscape it comes in rare jumps.
        window = max(self._schedule.patience * (3 if stochastic else 20 if now.rugged else 1), now.scored // 3)
        if now.scored < window + self._schedule.opening or not (valid := now.pool.valid).any():
            return False
        gain = recent_gain(now.pool.scores[valid], now.pool.born[valid] >= now.scored - window)
        return gain < (_CONVERGED_GAIN_WITH_NOISE if stochastic else _CONVERGED_GAIN)

    def _improve(self, rng: np.random.Generator, size: int, with_surrogate: bool) -> tuple[Floats, list[int]]:
        now, stochastic = self._now, self._plan.stochastic
        taken = [] if stochastic else point_keys(now.asked_points) + point_keys(now.pool.points)
        proposer = Proposer(rng, self._space, now.pool, taken)
        if stochastic and now.asked > 2 * self._schedule.opening:
            proposer.repeat(round(0.15 * size))
        counts = now.portfolio.share_out(size - len(proposer.points), with_surrogate=with_surrogate)
        if with_surrogate:
            now.asked_at_last_fit = now.asked
            surrogate = self._surrogate or self._fit(tune=not stochastic)
            now.rugged = surrogate.looks_rugged(self._space.sample(rng, 24))
            proposer.from_surrogate(surrogate, counts, now.rounds, self._schedule.descent_iterations)
            self._surrogate = self._surrogate if stochastic else None
        proposer.vary(counts, size)
        return np.array(proposer.points), proposer.operators

    def _fit(self, *, tune: bool) -> Surrogate:
        now = self._now
        steps = (
            15 if not now.fits else 5 if len(now.pool) < 60 else 2 if now.asked < CAREFUL_EVALUATIONS else 1
        ) * tune
        now.fits += tune
        self._surrogate = Surrogate(self._objective, now.pool, now.tunings, runs=self._plan.runs, steps=steps)
        return self._surrogate

    def _unseen(self, affordable: int) -> Floats | None:
        """The rest of a space that is small enough to enumerate."""
        if not self._small or self._space.size - len(self._now.asked_points) > affordable:
            return None
        genotypes = np.array(list(self._space.every_genotype())).reshape(int(self._space.size), -1)
        return self._new_ones(self._space.points(genotypes), or_all=False)

    def _new_ones(self, points: Floats, *, or_all: bool = True) -> Floats:
        """Without repeats, and without those already asked."""
        known = set(point_keys(self._now.asked_points))
        rows = list({key: row for row, key in enumerate(point_keys(points)) if key not in known}.values())
        return points[rows] if rows or not or_all else points

    def _observed(self, batch: Scored) -> Pool:
        assert batch.predicted
        count, (mean, runs, spread) = len(batch.genotypes), batch.predicted
        scores = batch.scores.take(self._objective.columns, axis=1)
        remainder = np.zeros((count, 0))
        if self._objective.is_sketch:
            one_evaluation = Summary(mean, runs * self._plan.runs / batch.runs, spread)
            remainder = np.nan_to_num(scores - self._objective.scores(Outputs(one_evaluation, batch.completed, None)))
        kept = slice(None if self._plan.stochastic else 0)
        return Pool(
            points=self._space.points(batch.genotypes),
            mean=mean,
            count=runs[:, kept],
            spread=spread[:, kept],
            completed=batch.completed,
            remainder=remainder,
            runs=np.full(count, float(batch.runs)),
            scores=scores,
            born=np.full(count, float(self._now.scored)),
        )
