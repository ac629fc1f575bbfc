"""What a search method is given and what it must do."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from pydantic import BaseModel

from cogfront.criteria.criterion import Criterion
from cogfront.study.plan import Plan
from cogfront.study.study import Search
from cogfront_adapter.summary import Summary
from cogfront_proto.arrays import Floats


class Problem(BaseModel):
    """All that an optimizer knows of a study. Held-out criteria are not in it."""

    seed: int
    criteria: list[Criterion]
    settings: Search
    plans: list[Plan]  # one, unless the method steps the theories together


class Candidates(NamedTuple):
    theory: int  # among the problem's plans
    genotypes: Floats
    evaluations: int = 1  # of each genotype
    share_seeds: bool = True  # rivals that meet the same simulated participants are compared more sharply


class Scored(NamedTuple):
    theory: int
    genotypes: Floats
    runs: int
    scores: Floats  # infinite where the model lacks a measure; a row of NaN where a genotype has no score
    completed: Floats  # genotypes x experiments
    predicted: Summary | None  # over the scorer's sketch cells


class Method(Protocol):
    """A method keeps all that it remembers in `state`, and draws only on the generator that it is handed."""

    state: object  # a tree of dataclasses
    open_rounds: int  # how many rounds it can have in flight

    def usual_evaluations(self, theory: int) -> int:
        """The most to spend on searching where the study gives no budget."""

    def propose(self, rng: np.random.Generator, allowance: Sequence[int], may_stop: bool) -> list[Candidates]:
        """The next round, within each theory's allowance of evaluations. Nothing, if it has no more to ask for now."""

    def learn(self, scored: Sequence[Scored]) -> None:
        """Take in the oldest open round."""

    def finalists(self, theory: int, count: int) -> Floats:
        """Up to `count` genotypes that span the theory's front, the most telling first."""

    def converged(self) -> bool: ...
