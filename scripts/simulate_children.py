"""Writes the simulated children of the `tower` and `tor-ritter` studies: the first five who finish, from seed 1 on."""

import contextlib
from pathlib import Path

import numpy as np

from cogfront.report.csv_files import write_csv
from cogfront.study.genes import make_gene
from cogfront.study.requests import evaluate_request
from cogfront.study.sources import find_source
from cogfront.study.space import Space
from cogfront_adapter import Experiment
from cogfront_adapter.parameters import Option, declared
from cogfront_adapter.perform import read_runs
from cogfront_adapter.shipped import shipped
from cogfront_adapter.slot import Slots
from cogfront_proto.v1.fitness_pb2 import DescribeRequest

LAYERS = ["size6", "size5", "size4", "size3", "size2", "whole"]
MEASURES = ["time", "attempts", "errors", "examined", "taken_apart"]
SETTINGS: dict[str, dict[str, Option]] = {
    "tower": {"egn": 5, "flush_accuracy": 0.8, "obstruction_accuracy": 0.8},
    "tor-ritter": {"egn": 4, "flush_accuracy": 0.85, "obstruction_accuracy": 0.85, "rt": 3}
    | {"dat": 0.08, "hand": 0.9, "eye": 0.085},
}


def write_children(setting: dict[str, Option], path: Path) -> None:
    source, experiment = find_source("tower", Path()), Experiment("tower", {"layer": LAYERS}, ("layer",)).to_message()
    with contextlib.closing(Slots()) as slots:
        parameters = slots.describe(source, DescribeRequest()).parameters
        space = Space(
            [make_gene(p.name, declared(p), setting.get(p.name), free=False, experiments=["tower"]) for p in parameters]
        )
        request = evaluate_request(
            space, experiment, MEASURES, space.genotypes(np.zeros((1, 0))), np.arange(1, 21)[None]
        )
        values, failures = read_runs(
            request, slots.evaluate(source, request), np.ones((len(MEASURES), len(LAYERS)), bool)
        )
    children = np.delete(values[0], list(failures), axis=0)[:5].reshape(5, len(MEASURES), len(LAYERS)).round(2)
    rows = [
        {"child": f"simulated-{child + 1}", "layer": layer}
        | {m: f"{v:g}" for m, v in zip(MEASURES, children[child, :, row], strict=True)}
        for child in range(5)
        for row, layer in enumerate(LAYERS)
    ]
    write_csv(path, ["child", "layer", *MEASURES], rows)


if __name__ == "__main__":
    for study, values in SETTINGS.items():
        write_children(values, shipped("studies") / study / "simulated-children.csv")
