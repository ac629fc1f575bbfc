"""New points from good ones, with no surrogate. They are the defence against a rugged landscape."""

import numpy as np

from cogfront.study.space import Space
from cogfront_proto.arrays import Floats, Integers

KINDS = DIFFERENCE, NUDGE, STRIDE, REDRAW, CROSS, FRESH = range(6)


class Variation:
    def __init__(self, space: Space) -> None:
        self._space = space
        widths = [gene.coordinates for gene, _ in space.free]
        self._gene_of = np.repeat(np.arange(len(widths)), widths)
        # A nudge must be able to reach the next value of a discrete parameter.
        least = [0.7 / (gene.levels - 1) if gene.step else 0.5 * bool(gene.choices) for gene, _ in space.free]
        self._least_step = np.repeat(least, widths)

    def vary(self, rng: np.random.Generator, kinds: Integers, parents: Floats, ranked: Floats) -> Floats:
        """A child of each parent, of the kind given. `ranked` holds the pool's points, the best first."""
        count, kind = len(kinds), kinds[:, None]
        first, second = (ranked[by_rank(rng, len(ranked), count, bias=2)] for _ in range(2))
        fresh = self._space.sample(rng, count)
        sizes = 10 ** np.where(kind == NUDGE, rng.uniform(-3.3, -1.5, (count, 1)), rng.uniform(-1.5, -0.7, (count, 1)))
        steps = np.maximum(sizes, self._least_step) * rng.normal(size=parents.shape)
        blend = np.where(rng.random((count, 1)) < 0.5, 1, rng.uniform(-0.25, 0.75, (count, 1)))
        donors = np.select(
            [kind == DIFFERENCE, (kind == NUDGE) | (kind == STRIDE), kind == CROSS],
            [
                parents + rng.uniform(0.2, 0.9, (count, 1)) * (first - second),
                parents + steps,
                parents + blend * (first - parents),
            ],
            fresh,
        )
        genes = len(self._space.free)
        rates = np.select(
            [kind == FRESH, kind == REDRAW, kind == CROSS], [1, 0, 0.5], rng.choice([0, 0.3, 1], (count, 1))
        )
        changed = rng.random((count, genes)) < rates
        changed[np.arange(count), rng.integers(genes, size=count)] = True
        return self._space.snap(np.where(changed[:, self._gene_of], donors, parents))


def by_rank(rng: np.random.Generator, size: int, count: int, bias: float) -> Integers:
    """Places in a ranking, with the early ones the likeliest."""
    return (size * rng.random(count) ** bias).astype(np.int64)
