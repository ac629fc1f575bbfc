"""The 5-4 task and its published data, and a way to run a model as a study would."""

import numpy as np

from cogfront_adapter import Experiment
from cogfront_adapter.python_runs import evaluate
from cogfront_proto.v1 import fitness_pb2 as pb

# Lane & Gobet, Tables 1 and 2.
ITEMS = ["1110", "1010", "1011", "1101", "0111", "1100", "0110", "0001", "0000"]
ITEMS += ["1001", "1000", "1111", "0010", "0101", "0011", "0100"]
CATEGORIES = "AAAAABBBB-------"
FIRST = np.array([97, 97, 92, 81, 72, 33, 28, 3, 5, 72, 56, 98, 34, 27, 39, 9]) / 100
AVERAGE = np.array([83, 82, 89, 79, 74, 30, 28, 15, 11, 62, 40, 88, 34, 40, 55, 17]) / 100
TIME = np.array([1.11, 1.34, 1.08, 1.27, 1.07, 1.30, 1.08, 1.13, 1.19])


def task(items=ITEMS, categories=CATEGORIES, **settings):
    design = {"item": [f"E{row + 1}" for row in range(len(items))]}
    design |= {f"a{k}": [int(item[k]) for item in items] for k in range(len(items[0]))}
    design["category"] = [None if label == "-" else label for label in categories]
    return Experiment("task", design, ("item",), settings)


def run(model, experiment, seeds=(0,), *, measures=None, simulate=False, **parameters):
    """One genotype's runs through the adapter: for each measure, a masked array by [run, row]."""
    declared = model.describe(experiment).parameters
    values = {entry.name: list(entry.default_value) for entry in declared} | parameters
    measures = measures or model.measures
    request = pb.EvaluateRequest(
        experiment=experiment.to_message(),
        measures=measures,
        genotypes=1,
        runs=len(seeds),
        seeds=seeds,
        parameters=[pb.ParameterValues(name=name, values=np.ravel(value)) for name, value in values.items()],
        mode=pb.MODE_SIMULATE if simulate else pb.MODE_PREDICT,
    )
    response = evaluate(model, request)
    assert not response.failures
    absent = np.frombuffer(response.absent, bool) if response.absent else False
    cells = np.ma.MaskedArray(np.frombuffer(response.values), absent).reshape(len(seeds), len(measures), -1)
    return {measure: cells[:, index] for index, measure in enumerate(measures)}
