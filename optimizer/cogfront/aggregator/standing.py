"""Where one theory stands: its own front and its totals."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np

from cogfront.criteria.confirmation import RESAMPLES
from cogfront.criteria.dominance import front_rows
from cogfront.record.theory_log import TheoryLog
from cogfront.search import state
from cogfront_proto.arrays import Floats, Integers

MOST_MEMBERS = 400


@dataclass
class Front:
    """Scored genotypes. Every array has a row for each."""

    genotypes: Floats
    scores: Floats  # on all the criteria: infinite where the model lacks a measure, NaN where there is no score
    errors: Floats  # NaN until a stochastic theory is confirmed
    completed: Floats
    places: Integers  # the round, batch and row in the record
    resamples: Floats  # x RESAMPLES x criteria once confirmed; otherwise x 0 x criteria

    @classmethod
    def blank(cls, genotypes: Floats, criteria: int, *, resamples: bool = False) -> "Front":
        count = len(genotypes)
        unknown = np.full((count, criteria), np.nan)
        drawn = np.zeros((count, RESAMPLES if resamples else 0, criteria))
        return cls(genotypes, unknown, unknown.copy(), np.zeros(count), np.zeros((count, 3), np.int64), drawn)

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, rows: Integers) -> "Front":
        return Front(*(getattr(self, one.name)[rows] for one in fields(self)))


def best_of(parts: Sequence[Front], columns: Sequence[int]) -> Front:
    """The bounded front of all the parts, by dominance on `columns`."""
    parts = [part for part in parts if len(part)] or parts[-1:]
    joined = Front(*(np.concatenate([getattr(part, one.name) for part in parts]) for one in fields(Front)))
    return joined.take(front_rows(joined.scores.take(columns, axis=1), MOST_MEMBERS))


def _no_front() -> Front:
    return Front.blank(np.zeros((0, 0)), 0)


@dataclass
class Standing:
    searched: Front = field(default_factory=_no_front)  # as the search saw it: lucky draws included, if stochastic
    confirmed: Front = field(default_factory=_no_front)
    is_confirmed: bool = False  # whether the last round was a confirmation
    evaluations: int = 0
    runs: int = 0
    failures: dict[str, int] = field(default_factory=dict)  # runs by reason
    failure_logs: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, log: TheoryLog) -> "Standing":
        standing = cls()
        if saved := log.standing():
            state.restore(standing, saved)
        return standing

    @property
    def front(self) -> Front:
        return self.confirmed if self.is_confirmed else self.searched
