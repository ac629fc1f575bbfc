"""Drives the real aggregator, optimizer and record in this process, with whatever mischief a test asks for."""

import contextlib
import random
from typing import Annotated

import numpy as np

from benchmarks.search.inline import InlineSlot
from benchmarks.search.problem import uniforms
from cogfront.aggregator.aggregator import Aggregator
from cogfront.criteria.criterion import Criterion
from cogfront.record.record import Record
from cogfront.report.findings import load_findings
from cogfront.search.optimizer import Optimizer
from cogfront.study.study import Design, Search, Study, Theory
from cogfront_adapter import Real, model
from cogfront_adapter.perform import perform
from cogfront_adapter.slot import Source

X = np.linspace(0, 1, 6)
Unit = Annotated[float, Real(0, 1)]


@model(measures=["y"], batch=64, version="1")
def curve(a: Unit, b: Unit):
    return {"y": a[:, None] + b[:, None] * X**2}


@model(measures=["y"], runs=4, version="1")
def noisy_curve(rng, a: Unit, b: Unit):
    return {"y": a + b * X**2 + rng.normal(0, 0.1, len(X))}


@model(measures=["y"], runs=10, batch=200, version="1")
def noisy_batch(seed, a: Unit, b: Unit):
    return {"y": a[:, None] + b[:, None] * X**2 + 0.4 * (uniforms(seed, len(X)) - 0.5)}


def criterion(name, values, fit="sse", measure="y", experiment="task", **more):
    cells = {"measure_of": [0] * len(values), "row_of": list(range(len(values))), "value": list(values)}
    return Criterion(name=name, fit=fit, experiment=experiment, measures=[measure], **cells, **more)


RIVAL_DATA = [criterion("up", 0.2 + 0.6 * X), criterion("down", 0.7 - 0.1 * X, "aad")]


def study_of(theories, criteria=RIVAL_DATA, seed=1, **search):
    """Simulated data. `theories` gives each theory's settings; its model has the theory's name."""
    rows = 1 + max(max(one.row_of, default=0) for one in criteria)
    design = Design(design={"row": list(range(rows))}, key=["row"])
    return Study(
        name="simulated",
        seed=seed,
        experiments={one.experiment: design for one in criteria if one.experiment},
        criteria=criteria,
        theories={name: Theory(model=name, **settings) for name, settings in theories.items()},
        search=Search(**search),
    )


def run(folder, study, models, *, mischief=None, tamper=None, on_step=None):
    """With a seed for `mischief`, results come late, twice or never, and the aggregator and optimizer keep dying."""
    rng = random.Random(mischief)
    unlucky = lambda chance: mischief is not None and rng.random() < chance  # noqa: E731
    in_flight = []
    while True:
        with contextlib.closing(Record(folder, writing=True)) as record:
            aggregator, optimizer = Aggregator(record, study, verify_models=True), Optimizer()
            while not aggregator.finished and not unlucky(0.04):
                for step in list(aggregator.take_steps()):
                    optimizer = Optimizer() if unlucky(0.3) else optimizer
                    if on_step:
                        on_step(step)
                    aggregator.on_proposal(optimizer.step(step))
                for theory in aggregator.theories.values():
                    while task := aggregator.take_task(theory, rng.randint(1, 9)):
                        result = perform(task, Source("module", ""), InlineSlot(models[theory.model]))
                        result.seconds = 10 ** rng.uniform(-4, 0) if mischief is not None else result.seconds
                        in_flight.append((tamper(task, result) if tamper else result, theory.model))
                rng.shuffle(in_flight)
                while in_flight and not unlucky(0.1):
                    result, origin = in_flight[-1] if unlucky(0.1) else in_flight.pop()
                    if unlucky(0.03):
                        aggregator.release(result.task_id)
                    else:
                        aggregator.on_result(result, origin)
                if aggregator.finished or not unlucky(0.2):
                    aggregator.commit()
            if aggregator.finished:
                aggregator.commit()
                break
    return load_findings(folder)


def fit(folder, one_model, criteria=RIVAL_DATA, settings=None, seed=1, **search):
    study = study_of({"only": settings or {}}, criteria, seed, **search)
    return run(folder, study, {"only": one_model}).theories[0]
