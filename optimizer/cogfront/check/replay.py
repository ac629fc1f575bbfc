"""Finds recorded work, and runs it again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cogfront.aggregator.round import OpenBatch, Work
from cogfront.record.record import Record
from cogfront.record.search_log import SearchLog, Tile
from cogfront.report.findings import TheoryFindings, recorded_round
from cogfront_adapter.errors import InputError, Lost
from cogfront_adapter.perform import read_runs
from cogfront_adapter.slot import Slot, Source
from cogfront_proto.arrays import Floats, unpack
from cogfront_proto.v1 import fitness_pb2 as pb

_MOST_FAILED_BLOCKS = 2000


@dataclass(frozen=True)
class Place:
    """An evaluation in the record."""

    theory: str
    round: int
    batch: int
    row: int

    def load(self, record: Record) -> OpenBatch:
        return recorded_round(record, self.theory, self.round).batches[self.batch]


@dataclass(frozen=True)
class FailedRun:
    place: Place
    experiment: str
    run: int
    reason: str


def failed_runs(record: Record, theories: Sequence[TheoryFindings]) -> list[FailedRun]:
    """The first run of each theory that failed for each reason."""
    found: dict[tuple[str, str], FailedRun] = {}
    for search in dict.fromkeys(theory.search for theory in theories):
        log, owners = SearchLog(record, search), {}
        for stored in log.failed_blocks(_MOST_FAILED_BLOCKS):
            if stored.round not in owners:
                owners[stored.round] = [batch.theory for batch in log.round(stored.round).batches]
            theory = owners[stored.round][stored.batch]
            for failure in stored.block.failures:
                row, run = divmod(failure.position, stored.tile.shape[1])
                place = Place(theory, stored.round, stored.batch, stored.tile.first_genotype + row)
                one = FailedRun(place, stored.experiment, stored.tile.first_run + run, failure.reason)
                found.setdefault((theory, failure.reason), one)
    return [one for theory in theories for one in found.values() if one.place.theory == theory.name]


def nth_evaluation(record: Record, theory: TheoryFindings, number: int) -> Place:
    """Counts the theory's genotypes from 1, in the order in which they were proposed."""
    log, passed = SearchLog(record, theory.search), 0
    for round_number in range(1, log.counts()[2] + 1):
        for index, batch in enumerate(log.round(round_number).batches):
            count = len(unpack(batch.genotypes)) if batch.theory == theory.name else 0
            if number <= passed + count:
                return Place(theory.name, round_number, index, number - passed - 1)
            passed += count
    raise InputError(f"--evaluation {number}: the record holds only {passed} of {theory.name!r}.")


def nth_member(theory: TheoryFindings, number: int) -> Place:
    if number > len(theory.front):
        raise InputError(f"--member {number}: the front of {theory.name!r} has {len(theory.front)} rows.")
    return Place(theory.name, *theory.front.places[number - 1].tolist())


def rerun(
    slot: Slot, source: Source, work: Work, row: int, runs: range
) -> Iterator[tuple[int, Floats, pb.Failure | None]]:
    """Yield each run's seed, its scored cells and its failure. They go singly, so that a crash spoils only one."""
    for run in runs:
        request = work.request(Tile(row, row + 1, run, run + 1))
        try:
            values, failures = read_runs(request, slot.evaluate(source, request), work.asked.scored)
            yield request.seeds[0], values[0, 0, work.asked.kept], failures.get(0)
        except Lost as lost:
            yield request.seeds[0], np.full(len(work.asked.kept), np.nan), pb.Failure(reason=lost.reason)
