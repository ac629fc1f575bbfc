"""Shifts effort to whichever operators have lately been paying."""

from dataclasses import dataclass, field

import numpy as np

from cogfront.search.auto import variation
from cogfront_proto.arrays import Floats, Integers

# The first operators are the kinds of variation. These follow.
NEWTON, HOPEFUL, RESTART, REPEAT = range(len(variation.KINDS), len(variation.KINDS) + 4)
_PRIOR = np.array([0.3, 0.15, 0.3, 0.3, 0.2, 0.1, 12, 3, 2, 0])
_MEMORY = 150  # proposals


@dataclass
class Portfolio:
    rewards: Floats = field(default_factory=lambda: np.zeros(len(_PRIOR)))
    tries: Floats = field(default_factory=lambda: np.zeros(len(_PRIOR)))
    owed: Floats = field(default_factory=lambda: np.zeros(len(_PRIOR)))  # fractions of a proposal, carried over

    def share_out(self, count: int, *, with_surrogate: bool) -> Integers:
        """How many proposals each operator gets."""
        usable = (_PRIOR > 0) & (with_surrogate | (np.arange(len(_PRIOR)) < NEWTON))
        usual = (self.rewards.sum() + 0.01) / (self.tries.sum() + 1)
        payoff = (self.rewards + 2 * usual) / (self.tries + 2) / usual
        # The surrogate is trusted at first. The longer a search lasts, the more it goes by results alone.
        weights = _PRIOR ** (1 / (1 + self.tries.sum() / _MEMORY)) * (payoff + 0.15) * usable
        due = (self.owed + count * weights / weights.sum()) * usable
        counts: Integers = np.floor(np.maximum(due, 0)).astype(np.int64)
        while excess := counts.sum() - count:
            gaps = np.where(usable & ((counts > 0) | (excess < 0)), (counts - due) * np.sign(excess), -np.inf)
            counts[gaps.argmax()] -= np.sign(excess)
        self.owed = np.where(usable, due - counts, self.owed)
        return counts

    def credit(self, operators: Integers, gains: Floats) -> None:
        """`gains` is how far each proposal improved on the best for the goals."""
        fade = np.exp(-min(len(operators), _MEMORY / 4) / _MEMORY)
        rewards = np.sqrt(gains / (gains.max() + 1e-4))
        self.rewards = fade * self.rewards + np.bincount(operators, rewards, len(_PRIOR))
        self.tries = fade * self.tries + np.bincount(operators, minlength=len(_PRIOR))
