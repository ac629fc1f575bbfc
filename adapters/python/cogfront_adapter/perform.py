"""Turns a task into a result. Every carrier's worker does its work here."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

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
            result.model_version, values, failures = _evaluate(task, source, slot)
            result.block.CopyFrom(_block(task, values, failures))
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


def _evaluate(task: Task, source: Source, slot: Slot) -> tuple[str, Floats, dict[int, pb.Failure]]:
    """The model's version, and `read_runs` of the whole task."""
    versions, parts, scored = set(), [], unpack(task.scored)
    failures: dict[int, pb.Failure] = {}
    for start, request in _batches(task.evaluate, task.batch_genotypes):
        response = slot.evaluate(source, request)
        values, failed = read_runs(request, response, scored)
        versions.add(response.model_version)
        parts.append(values)
        failures |= {start * request.runs + position: failure for position, failure in failed.items()}
    if len(versions) > 1:
        raise Lost("the model's version changed during the task")
    return versions.pop(), np.concatenate(parts) if len(parts) > 1 else parts[0], failures


def _batches(whole: pb.EvaluateRequest, genotypes: int) -> Iterator[tuple[int, pb.EvaluateRequest]]:
    """Each with the index of its first genotype."""
    if not 0 < genotypes < whole.genotypes:
        yield 0, whole
        return
    shared: dict[str, Any] = {field.name: value for field, value in whole.ListFields()}
    shared |= {"genotypes": None, "seeds": None, "parameters": None}
    for start in range(0, whole.genotypes, genotypes):
        stop = min(start + genotypes, whole.genotypes)
        request = pb.EvaluateRequest(**shared)
        request.genotypes = stop - start
        request.seeds.extend(whole.seeds[start * whole.runs : stop * whole.runs])
        for parameter in whole.parameters:
            width = len(parameter.values) // whole.genotypes
            request.parameters.add(name=parameter.name, values=parameter.values[start * width : stop * width])
        yield start, request


def _block(task: Task, values: Floats, failures: dict[int, pb.Failure]) -> Block:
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
