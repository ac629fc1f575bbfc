"""The recorded predictions of a front's members, lined up with the human data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cogfront.aggregator.round import Entrant, OpenBatch, OpenRound
from cogfront.record.record import Record
from cogfront.record.search_log import SearchLog
from cogfront.report.findings import Findings, TheoryFindings
from cogfront.study.study import Study
from cogfront_proto.arrays import Floats, Integers

_ROUNDING = 1e-12


class Agreement(NamedTuple):
    r_squared: Floats  # the squared correlation. NaN if the predictions or the data do not vary
    rmse: Floats
    inverse: Floats  # 1 where the correlation is negative, which its square would hide


@dataclass
class DataSet:
    """The human values of one measure in one experiment. Criteria that score the same values share one."""

    experiment: str
    measure: str
    held_out: bool
    rows: Integers  # of the design
    human: Floats
    errors: Floats  # standard errors; NaN where the data give none
    slots: Integers  # where its cells are in a vector of predictions
    criteria: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return ", ".join(self.criteria) + " (held out)" * self.held_out

    def labels(self, study: Study, cells: Sequence[int] | Integers) -> list[str]:
        design = study.experiments[self.experiment]
        keys = [design.design[name] for name in design.key]
        return [" ".join(str(key[row]) for key in keys) or str(row + 1) for row in self.rows[cells].tolist()]

    def agreement(self, predictions: Floats) -> Agreement:
        """Over all its rows, for vectors along the last axis. NaN if a row has no prediction."""
        own, root = predictions.take(self.slots, axis=-1), np.sqrt(len(self.slots))
        with np.errstate(all="ignore"):
            rmse, mean = _length(own - self.human) / root, own.mean(axis=-1)
            own -= mean[..., None]
            theirs = self.human - self.human.mean()
            spread, their_spread = _length(own), _length(theirs)
            vary = (spread > _ROUNDING * root * abs(mean)) & (their_spread > _ROUNDING * _length(self.human))
            r = np.where(vary, np.vecdot(own, theirs) / (spread * their_spread), np.nan)
        return Agreement(np.minimum(r**2, 1), rmse, (r < 0).astype(float))


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)))


class Predictions:
    """A vector of predictions has a slot for each cell that any criterion scores, and NaN where a theory has none."""

    def __init__(self, findings: Findings) -> None:
        self.study = study = findings.study
        self._entrants = {one.name: Entrant(study, one.plan) for one in findings.theories if one.plan}
        pairs = sorted({(one.experiment, measure) for one in study.criteria for measure in one.measures})
        stride = max(design.rows for design in study.experiments.values())
        self._starts = {pair: index * stride for index, pair in enumerate(pairs)}
        found: dict[object, DataSet] = {}
        for criterion in study.criteria:
            rows, values, measure_of = map(np.array, (criterion.row_of, criterion.value, criterion.measure_of))
            sd, n = (np.array(given or [None] * len(values), float) for given in (criterion.sd, criterion.n))
            for index, measure in enumerate(criterion.measures):
                if (own := np.flatnonzero(measure_of == index)).size:
                    own = own[np.argsort(rows[own], kind="stable")]
                    kind = criterion.experiment, measure, criterion.held_out
                    codes = self._starts[kind[:2]] + rows[own]
                    new = DataSet(*kind, rows[own], values[own], (sd / np.sqrt(n))[own], codes)
                    data = found.setdefault((kind, new.rows.tobytes(), new.human.tobytes()), new)
                    data.criteria.append(criterion.name)
                    data.errors = np.where(np.isnan(data.errors), new.errors, data.errors)
        self.data_sets = list(found.values())
        self._codes = np.unique(np.concatenate([data.slots for data in self.data_sets]))
        for data in self.data_sets:
            data.slots = self._codes.searchsorted(data.slots)

    def read(self, record: Record, theory: TheoryFindings, members: Integers) -> Iterator[tuple[Integers, Floats]]:
        """Yield positions in `members` with their vectors, in groups that bound the memory of a large design."""
        places, log = theory.front.places[members], SearchLog(record, theory.search)
        order = np.argsort(places[:, 0], kind="stable")
        number = 0
        batches: list[OpenBatch] = []
        slots: dict[bool, Integers] = {}
        for group in np.array_split(order, min(len(order), 1 + len(order) * len(self._codes) // 2_000_000)):
            vectors = np.full((len(group), len(self._codes)), np.nan)
            for vector, (wanted, index, row) in zip(vectors, places[group].tolist(), strict=True):
                if wanted != number:
                    for batch in batches:
                        batch.works.clear()  # frees the arrays now, not at the next collection of cycles
                    number, batches = wanted, OpenRound.load(self._entrants, log, wanted).batches
                batch = batches[index]
                if batch.confirms not in slots:
                    codes = [self._starts[cell[:2]] + cell.row for cell in batch.layout.scorer.cells]
                    slots[batch.confirms] = self._codes.searchsorted(codes)
                vector[slots[batch.confirms]] = batch.predicted.mean[row]
            yield group, vectors

    def sample(self, data: DataSet, most: int) -> Integers:
        """Its cells, or a fixed random sample of them. Data sets on the same rows get the same sample."""
        if len(data.rows) <= most:
            return np.arange(len(data.rows))
        ranks = np.random.default_rng(0).permutation(self.study.experiments[data.experiment].rows)
        return np.sort(np.argsort(ranks[data.rows], kind="stable")[:most])
