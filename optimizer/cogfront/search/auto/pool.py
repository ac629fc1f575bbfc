"""The evaluated points that the search remembers. Their number is bounded, so its time per round is too."""

from dataclasses import dataclass, field, fields

import numpy as np

from cogfront.criteria.dominance import farthest_first
from cogfront.search.state import empty
from cogfront_proto.arrays import Flags, Floats, Integers

_NICHE_RADIUS = 0.07  # for each coordinate


@dataclass
class Pool:
    """Every array has a row for each point."""

    points: Floats = field(default_factory=empty)
    mean: Floats = field(default_factory=empty)
    count: Floats = field(default_factory=empty)  # no columns for a deterministic model, nor has `spread`
    spread: Floats = field(default_factory=empty)
    completed: Floats = field(default_factory=empty)
    remainder: Floats = field(default_factory=empty)
    runs: Floats = field(default_factory=empty)
    scores: Floats = field(default_factory=empty)  # the best estimates, or NaN
    born: Floats = field(default_factory=empty)  # how many evaluations had been scored before it

    def __len__(self) -> int:
        return len(self.points)

    @property
    def valid(self) -> Flags:
        valid: Flags = np.isnan(self.scores).sum(axis=1) == 0
        return valid

    def extend(self, other: "Pool") -> None:
        had_any = len(self) > 0
        for one in fields(self):
            added = getattr(other, one.name)
            setattr(self, one.name, np.concatenate([getattr(self, one.name), added]) if had_any else added.copy())

    def keep(self, rows: Integers) -> None:
        for one in fields(self):
            setattr(self, one.name, getattr(self, one.name)[rows])

    def merge_repeats(self) -> Integers:
        """Pool the runs of equal points. Returns the new row of each old one."""
        first_of: dict[bytes, int] = {}
        firsts = np.array([first_of.setdefault(key, row) for row, key in enumerate(point_keys(self.points))])
        for row in np.flatnonzero(firsts != np.arange(len(self))) if self.count.size else ():
            self._absorb(int(firsts[row]), int(row))
        kept, new_rows = np.unique(firsts, return_inverse=True)
        if len(kept) < len(self):
            self.keep(kept)
        return new_rows

    def thin(self, values: Floats, most: int) -> None:
        """Keep the best for each goal, then the best of other basins, then whatever covers the rest of the space."""
        if len(self) <= most:
            return
        order = self.ranked(values)
        rivals = order[: 2 * most]
        rivals = rivals[niche_leaders(self.points[rivals])]
        chosen = np.concatenate([order[: most // 2], rivals[~np.isin(rivals, order[: most // 2])][: most // 4]])
        self.keep(np.sort(farthest_first(self.points, chosen, most * 19 // 20)))

    def ranked(self, values: Floats) -> Integers:
        """The best first. Points on a plateau score alike, and all but the newest of them go to the back."""
        newest = len(self) - 1 - np.unique(values[0, ::-1], return_index=True)[1]
        order = ranked(values)
        return order[np.argsort(~np.isin(order, newest), kind="stable")]

    def _absorb(self, row: int, other: int) -> None:
        pair = [row, other]
        count, mean = self.count[pair], np.nan_to_num(self.mean[pair])
        total = count.sum(axis=0)
        pooled = (count * mean).sum(axis=0) / np.maximum(total, 1)
        squares = (np.maximum(count - 1, 0) * self.spread[pair] ** 2 + count * (mean - pooled) ** 2).sum(axis=0)
        self.mean[row], self.count[row] = np.where(total > 0, pooled, np.nan), total
        self.spread[row] = np.sqrt(squares / np.maximum(total - 1, 1))
        shares = self.runs[pair] / self.runs[pair].sum()
        self.completed[row] = shares @ self.completed[pair]
        self.remainder[row] = shares @ self.remainder[pair]
        self.runs[row] += self.runs[other]
        if np.isnan(self.scores[row]).any():
            self.scores[row] = self.scores[other]


def ranked(values: Floats) -> Integers:
    """Points in order of their best place under any goal. `values` is goals x points."""
    by_place = np.argsort(values, axis=1, kind="stable").T.ravel()
    first_seen = np.full(values.shape[1], len(by_place))
    np.minimum.at(first_seen, by_place, np.arange(len(by_place)))
    return np.argsort(first_seen, kind="stable")


def niche_leaders(points: Floats) -> Flags:
    """Which of some points, given best first, have no better one nearby."""
    lengths = np.square(points).sum(axis=1)
    near = points @ points.T > (lengths[:, None] + (lengths - _NICHE_RADIUS**2 * points.shape[1])) / 2
    leaders: Flags = near.argmax(axis=1) == np.arange(len(points))
    return leaders


def point_keys(points: Floats) -> list[bytes]:
    """Equal for points that differ only by rounding."""
    rounded = np.ascontiguousarray(np.column_stack([points.round(10) + 0.0, np.zeros(len(points))]))
    keys: list[bytes] = rounded.view(f"V{8 * rounded.shape[1]}").ravel().tolist()
    return keys
