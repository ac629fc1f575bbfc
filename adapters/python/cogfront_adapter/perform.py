"""Turns a task into a result. Every carrier's worker does its work here."""

import time
from collections import Counter

import numpy as np

from cogfront_adapter.errors import Broken, Lost, Refused
from cogfront_adapter.slot import Slot, Source
from cogfront_adapter.summary import summarise
from cogfront_proto.arrays import Flags, Floats, pack, unpack
from cogfront_proto.v1 import fitness_pb2 as pb
from cogfront_proto.v1.worker_pb2 import Block, Problem, Result, Task

MOST_REASONS = 20
LONGEST_REASON = 200
LONGEST_LOG = 4000


def perform(task: Task, source: Source, slot: Slot) -> Result:
    """Raises only Unreachable, on which the caller waits and tries again."""
    result = Result(study=task.study, task_id=task.id)
    started = time.perf_counter()
    try:
        if task.HasField("describe"):
            result.description.CopyFrom(slot.describe(source, task.describe))
            result.model_version = result.description.version
        else:
            response = slot.evaluate(source, task.evaluate)
            result.model_version = response.model_version
            result.block.CopyFrom(_block(task, response))
    except Lost as trouble:
        result.lost.CopyFrom(Problem(reason=trouble.reason, log=trouble.log))
    except Refused as trouble:
        result.refused.CopyFrom(Problem(reason=trouble.reason, log=trouble.log))
    except Broken as trouble:
        result.broken.CopyFrom(Problem(reason=trouble.reason, log=trouble.log))
    result.seconds = time.perf_counter() - started
    return result


def read_runs(
    request: pb.EvaluateRequest, response: pb.EvaluateResponse, scored: Flags
) -> tuple[Floats, dict[int, pb.Failure]]:
    """Return genotypes x runs x cells, NaN where a run failed or has no value, and the failures by position."""
    positions, cells = request.genotypes * request.runs, scored.size
    failures = {failure.position: failure for failure in response.failures}
    data, absent = response.values, response.absent
    if len(data) != 8 * positions * cells or len(absent) not in (0, positions * cells):
        raise Broken(f"the service sent {len(data)} bytes of values for {positions} runs of {cells} cells each")
    if max(failures, default=0) >= positions:
        raise Broken(f"the service reported a failure at position {max(failures)} of {positions}")
    values = np.frombuffer(data, "<f8").reshape(positions, cells)
    invalid = ~np.isfinite(values)
    if absent or failures or invalid.any():
        missing = np.frombuffer(absent, np.uint8).reshape(values.shape) != 0 if absent else np.zeros_like(invalid)
        faults = invalid & ~missing & scored.ravel()
        for position in np.flatnonzero(faults.any(axis=1)).tolist():
            measure = request.measures[int(faults[position].argmax()) // scored.shape[1]]
            failures.setdefault(position, pb.Failure(position=position, reason=f"NaN or infinity in {measure!r}"))
        values = np.where(invalid | missing, np.nan, values)
        values[list(failures)] = np.nan
    return values.reshape(request.genotypes, request.runs, cells), failures


def _block(task: Task, response: pb.EvaluateResponse) -> Block:
    values, failures = read_runs(task.evaluate, response, unpack(task.scored))
    completed = np.ones(values.shape[:2], bool)
    completed.flat[list(failures)] = False
    block = Block(completed=pack(completed))
    if task.each_run or task.evaluate.runs == 1:
        block.values.CopyFrom(pack(values))
    else:
        for field, part in zip((block.mean, block.count, block.spread), summarise(values), strict=True):
            field.CopyFrom(pack(part))
    counts: Counter[str] = Counter()
    for position, failure in sorted(failures.items()):
        reason = failure.reason[:LONGEST_REASON] or "no reason given"
        if reason not in counts and len(counts) >= MOST_REASONS - 1:
            reason = "other reasons"
        if reason not in counts:
            block.failures.add(position=position, reason=reason, log=failure.log[-LONGEST_LOG:])
        counts[reason] += 1
    block.failure_counts.update(counts)
    return block
