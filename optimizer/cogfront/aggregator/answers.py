"""Gathers the blocks that answer one batch on one experiment."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogfront.aggregator.layout import Asked
from cogfront.record.search_log import Tile
from cogfront_adapter.perform import LONGEST_LOG, LONGEST_REASON, MOST_REASONS
from cogfront_adapter.summary import Summary, summarise
from cogfront_proto.arrays import Floats, pack, unpack
from cogfront_proto.v1.array_pb2 import Array
from cogfront_proto.v1.fitness_pb2 import Failure
from cogfront_proto.v1.worker_pb2 import Block, Problem


class Answers:
    """A genotype is summarised once, from all its runs, so the result cannot depend on how they were shared out."""

    def __init__(self, asked: Asked, genotypes: int, runs: int, *, keep_runs: bool) -> None:
        self.asked = asked
        self.completed = np.zeros((genotypes, runs), bool)
        self.summary = Summary(*(np.zeros((genotypes, len(asked.kept))) for _ in range(3)))
        self.runs: dict[int, Floats] = {}  # by genotype: until its summary is made, or for good if `keep_runs`
        self.failure_counts: Counter[str] = Counter()
        self.failures: dict[str, Failure] = {}
        self._keep_runs = keep_runs
        self._missing = np.full(genotypes, runs)

    def needs_each_run(self, tile: Tile) -> bool:
        return self._keep_runs or tile.shape[1] < self.completed.shape[1] or tile.shape[1] == 1

    def add(self, tile: Tile, block: Block) -> None:
        """Raises ValueError, and changes nothing, if the block does not answer the tile."""
        completed = _checked(block.completed, tile.shape, np.bool_).view(np.uint8) != 0
        _check_failures(block, tile.size - int(np.count_nonzero(completed)), tile.size)
        rows, cells = tile.area[0], self.asked.scored.size
        if self.needs_each_run(tile):
            values = _checked(block.values, (*tile.shape, cells), np.float64).take(self.asked.kept, axis=2)
            values[~completed] = np.nan
            self._add_runs(tile, values)
        else:
            parts = (
                _checked(part, (tile.shape[0], cells), np.float64) for part in (block.mean, block.count, block.spread)
            )
            self._set_summary(rows, Summary(*parts).take(self.asked.kept))
        self.completed[tile.area] = completed
        self.failure_counts.update(dict(block.failure_counts))
        for failure in block.failures:
            self.failures.setdefault(failure.reason, failure)

    def failed_block(self, problem: Problem) -> Block:
        """The answer for one run that was lost too often."""
        reason = problem.reason[:LONGEST_REASON] or "the run was lost"
        return Block(
            completed=pack(np.zeros((1, 1), bool)),
            values=pack(np.full((1, 1, self.asked.scored.size), np.nan)),
            failure_counts={reason: 1},
            failures=[Failure(reason=reason, log=problem.log[-LONGEST_LOG:])],
        )

    def _add_runs(self, tile: Tile, values: Floats) -> None:
        rows, runs = tile.area
        if tile.shape[1] == self.completed.shape[1] and not self._keep_runs:
            self._set_summary(rows, summarise(values))
            return
        for genotype, own in enumerate(values, tile.first_genotype):
            if genotype not in self.runs:
                self.runs[genotype] = np.empty((self.completed.shape[1], values.shape[2]))
            self.runs[genotype][runs] = own
            self._missing[genotype] -= tile.shape[1]
            if not self._missing[genotype]:
                whole = self.runs[genotype] if self._keep_runs else self.runs.pop(genotype)
                self._set_summary(slice(genotype, genotype + 1), summarise(whole[None]))

    def _set_summary(self, rows: slice, summary: Summary) -> None:
        for whole, part in zip(self.summary, summary, strict=True):
            whole[rows] = part


def _checked(message: Array, shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    if tuple(message.shape) != shape or (array := unpack(message)).dtype != dtype:
        raise ValueError(f"expected an array of {dtype.__name__} in the shape {shape}")
    if dtype is np.float64 and np.isinf(array).any():
        raise ValueError("a block holds infinity")
    return array


def _check_failures(block: Block, failed: int, size: int) -> None:
    if (
        sum(block.failure_counts.values()) != failed
        or max(len(block.failure_counts), len(block.failures)) > MOST_REASONS
    ):
        raise ValueError("a block's failures do not match its completed runs")
    if any(len(reason) > LONGEST_REASON for reason in block.failure_counts) or any(
        one.position >= size or one.reason not in block.failure_counts or len(one.log) > LONGEST_LOG
        for one in block.failures
    ):
        raise ValueError("a block describes its failures wrongly")
