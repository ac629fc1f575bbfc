"""The runs of one batch on one experiment: which are waiting, out or done, and how they are cut into tasks."""

from collections import Counter

import numpy as np

from cogfront.record.search_log import Tile
from cogfront_proto.arrays import Flags

WAITING, OUT, DONE = range(3)
ATTEMPTS = 3
_MOST_VALUES_IN_A_TASK = 2_000_000


class Grid:
    def __init__(self, genotypes: int, runs: int, *, cells: int, batch_size: int, parallel: int | None) -> None:
        self.states = np.full((genotypes, runs), WAITING, np.int8)
        self.waiting = self.unfinished = genotypes * runs
        self._alone = np.zeros((genotypes, runs), bool)
        self._losses: Counter[Tile] = Counter()
        self._most = max(1, min(_MOST_VALUES_IN_A_TASK // cells, (parallel or genotypes) * runs))
        # Rounding in a vectorised model depends on the grouping, so its units are fixed. Other runs group freely.
        unit = min(batch_size, self._most)
        self._unit = (max(1, unit // runs), min(unit, runs)) if batch_size > 1 else None
        self.first_runs_first = 0  # for this many genotypes, so that a model that always crashes shows it early

    @property
    def done(self) -> Flags:
        done: Flags = self.states == DONE
        return done

    def next_tile(self, most_runs: int) -> Tile:
        """The next runs to send, while any are waiting. A unit is never cut down to `most_runs`."""
        genotypes, runs = self.states.shape
        early = np.flatnonzero(self.states[: self.first_runs_first, 0] == WAITING)
        genotype, run = (int(early[0]), 0) if len(early) else divmod(int(self.states.argmin()), runs)
        single = Tile(genotype, genotype + 1, run, run + 1)
        if self._alone[genotype, run]:
            return single
        if self._unit:
            height, width = self._unit
            top, left = genotype - genotype % height, run - run % width
            unit = Tile(top, min(top + height, genotypes), left, min(left + width, runs))
            return single if self.states[unit.area].any() else unit
        if len(early) and runs > 1:
            return single
        most_runs = max(1, min(most_runs, self._most))
        rows = slice(genotype, genotype + max(1, most_runs // runs))
        free = (self.states[rows] == WAITING) & ~self._alone[rows]
        if most_runs >= runs and free[0].all():
            return Tile(genotype, genotype + _leading(free.all(axis=1)), 0, runs)
        return Tile(genotype, genotype + 1, run, run + _leading(free[0, run : run + most_runs]))

    def with_next_units(self, tile: Tile, most_runs: int) -> Tile:
        """Extend a quick unit over those that follow it, so that they share a message. After a loss, they go singly."""
        if self._unit != tile.shape or tile.shape[1] < self.states.shape[1] or self._losses:
            return tile
        first, height = tile.first_genotype, tile.shape[0]
        most = height * max(1, min(most_runs, self._most) // tile.size)
        free = _leading((self.states[first : first + most] == WAITING).all(axis=1))
        return tile._replace(end_genotype=first + free - free % height)

    def send(self, tile: Tile) -> None:
        self._move(tile, WAITING, OUT)

    def release(self, tile: Tile) -> None:
        self._move(tile, OUT, WAITING)

    def holds(self, tile: Tile) -> bool:
        """Whether a task could have been for these runs, and none of them is done."""
        genotypes, runs = self.states.shape
        inside = (
            0 <= tile.first_genotype < tile.end_genotype <= genotypes and 0 <= tile.first_run < tile.end_run <= runs
        )
        return inside and not (self.states[tile.area] == DONE).any()

    def all_waiting(self, tile: Tile) -> bool:
        return bool((self.states[tile.area] == WAITING).all())

    def finish(self, tile: Tile) -> None:
        self._move(tile, WAITING, OUT)
        self.states[tile.area] = DONE
        self.unfinished -= tile.size

    def lose(self, tile: Tile) -> bool:
        """Queue lost runs again. Returns True instead for one run that has now been lost too often on its own."""
        self._losses[tile] += 1
        self.release(tile)
        if tile.size == 1:
            return self._losses[tile] >= ATTEMPTS
        # A unit is retried whole first, so that a passing fault does not change its rounding.
        if not self._unit or self._losses[tile] >= ATTEMPTS:
            self._alone[tile.area] = True
        return False

    def pardon(self, tile: Tile) -> None:
        self._losses[tile] = max(self._losses[tile] - 1, 0)

    def is_last_attempt(self, tile: Tile) -> bool:
        return self._losses[tile] >= ATTEMPTS - 1

    def _move(self, tile: Tile, old: int, new: int) -> None:
        area = self.states[tile.area]
        moved = area == old
        area[moved] = new
        self.waiting += int(np.count_nonzero(moved)) * (1 if new == WAITING else -1)


def _leading(flags: Flags) -> int:
    return len(flags) if flags.all() else int(flags.argmin())
