"""Builds the requests that models get, with their seeds."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np

from cogfront.study.space import Space
from cogfront_proto.arrays import Floats, Integers
from cogfront_proto.v1 import fitness_pb2 as pb

_SEED_MASK = 2**31 - 1


def stable_number(*parts: object) -> int:
    """A 64-bit number that depends on the parts alone."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:8])


def run_seeds(study_seed: int, theory: str, experiment: str, *, confirm: bool, indices: Integers) -> Integers:
    """Each step permutes the 31-bit numbers, so no seed repeats within 2**30 indices or between the two streams."""
    key = stable_number(study_seed, theory, experiment)
    seeds = 2 * indices + confirm
    for addend, multiplier in ((key, 0x2C1B3C6D), (key >> 32, 0x297A2D39)):
        seeds = ((seeds + (addend & _SEED_MASK)) & _SEED_MASK) * multiplier & _SEED_MASK
        seeds ^= seeds >> 15
    return seeds


def evaluate_request(
    space: Space,
    experiment: pb.Experiment,
    measures: Sequence[str],
    genotypes: Floats,
    seeds: Integers,
    *,
    first_run: int = 0,
    timeout: float = 0,
) -> pb.EvaluateRequest:
    """`seeds` is genotypes x runs."""
    return pb.EvaluateRequest(
        experiment=experiment,
        measures=measures,
        genotypes=len(genotypes),
        parameters=[
            pb.ParameterValues(name=gene.name, values=genotypes[:, columns].ravel().tolist())
            for gene, columns in zip(space.genes, space.column_slices, strict=True)
            if experiment.name in gene.experiments
        ],
        runs=seeds.shape[1],
        first_run=first_run,
        seeds=np.ravel(seeds).tolist(),
        timeout_seconds=timeout,
        mode=pb.MODE_PREDICT,
    )
