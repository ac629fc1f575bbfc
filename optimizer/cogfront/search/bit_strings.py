"""Reads bit strings as genotypes."""

import itertools
import math

import numpy as np

from cogfront.study.space import Gene, Space
from cogfront_adapter.errors import InputError
from cogfront_proto.arrays import Flags, Floats

_BITS_FOR_A_REAL = 8
_MOST_BITS_FOR_A_REAL = 52


class BitCode:
    """Each free parameter gets the bits that its steps need. A longer string makes real parameters finer than that."""

    def __init__(self, space: Space, bits: int | None) -> None:
        self._space = space
        fields = [gene for gene, _ in space.free for _ in range(gene.simplex or 1)]
        self._usual = [_usual_bits(gene) for gene in fields]
        self._widths = list(self._usual)
        reals = [index for index, gene in enumerate(fields) if not (gene.integer or gene.choices)]
        fewest = sum(1 if index in reals else width for index, width in enumerate(self._usual))
        most = fewest + len(reals) * (_MOST_BITS_FOR_A_REAL - 1)
        if bits is not None and fields:
            if bits < fewest:
                raise InputError(f"search.bits is {bits}, but this theory needs at least {fewest}. Raise it.")
            while excess := sum(self._widths) - min(bits, most):
                pick = max if excess > 0 else min
                self._widths[pick(reals, key=self._widths.__getitem__)] -= 1 if excess > 0 else -1
        self.length = sum(self._widths)

    def genotypes(self, strings: Flags) -> Floats:
        stops = itertools.accumulate(self._widths)
        fields = iter(zip(self._widths, self._usual, stops, strict=True))
        parts = [np.zeros((len(strings), 0))]
        for gene in self._space.genes:
            if gene.fixed:
                parts.append(gene.values(parts[0]))
                continue
            own = list(itertools.islice(fields, gene.simplex or 1))
            numbers = np.column_stack([strings[:, stop - w : stop] @ 2.0 ** np.arange(w)[::-1] for w, _, stop in own])
            width, usual, _ = own[0]
            if gene.simplex:
                weights = (numbers + 0.5) / 2.0 ** np.array([w for w, _, _ in own])
                parts.append(weights / weights.sum(axis=1, keepdims=True))
            elif gene.choices:
                parts.append(np.array(gene.choices)[(numbers * gene.levels / 2**width).astype(int)])
            else:
                finer = gene.model_copy(update={"step": 0}) if width > usual else gene
                parts.append(finer.values(numbers / (2**width - 1)))
        return np.hstack(parts)


def _usual_bits(gene: Gene) -> int:
    return (
        _BITS_FOR_A_REAL if math.isinf(gene.levels) else min(math.ceil(math.log2(gene.levels)), _MOST_BITS_FOR_A_REAL)
    )
