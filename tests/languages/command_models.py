"""Builds small models in each language, and asks them for predictions."""

import csv
import json
import os
import shutil
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from cogfront_adapter.experiment import Experiment
from cogfront_adapter.perform import read_runs
from cogfront_adapter.slot import Source
from cogfront_proto.v1 import fitness_pb2 as pb

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = {"python": sys.executable, "lisp": "sbcl", "r": "Rscript", "octave": "octave", "node": "node"}
BEST_SSE = 0.04024  # the context model on the 5-4 data, by differential evolution
THREE_ROWS = Experiment("three", {"item": ["a", "b", "c"], "x": [1, 2.5, 4]}, key=("item",))
# The installed script, as a user would run it.
WITH_COGFRONT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def require(language):
    program = PROGRAMS.get(language, language)
    if not shutil.which(program):
        (pytest.fail if language == "lisp" or os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def write_model(folder, command, files, extra="", parameters="p = { min = 0, max = 1 }"):
    for name, text in files.items():
        (folder / name).write_text(textwrap.dedent(text))
    path = folder / "model.toml"
    path.write_text(f'command = {json.dumps(command)}\nmeasures = ["y"]\n{extra}\n[parameters]\n{parameters}\n')
    return Source("command", str(path))


def plain_model(folder, body, *, before="", **keys):
    """A command with no adapter. `body` handles the request `r`, and may call `answer()`."""
    program = f"""\
import csv
import json, os, sys, time
def answer(y=None):
    y = [r["params"]["p"] * x for x in r["design"]["x"]] if y is None else y
    print(json.dumps({{"id": r["id"], "predictions": {{"y": y}}}}), flush=True)
{textwrap.dedent(before)}
for line in sys.stdin:
    r = json.loads(line)
{textwrap.indent(textwrap.dedent(body), "    ")}
"""
    return write_model(folder, [sys.executable, "-S", "model.py"], {"model.py": program}, **keys)


def make_request(seeds=(1,), experiment=THREE_ROWS, measures=("y",), parameters=None, **fields):
    values = [pb.ParameterValues(name=name, values=one) for name, one in (parameters or {"p": [0.5]}).items()]
    genotypes = fields.pop("genotypes", 1)
    return pb.EvaluateRequest(
        experiment=experiment.to_message(),
        measures=measures,
        genotypes=genotypes,
        parameters=values,
        runs=len(seeds) // genotypes,
        seeds=seeds,
        **{"timeout_seconds": 30} | fields,
    )


def predict(slots, source, seeds=(1,), experiment=THREE_ROWS, **keys):
    """Runs x cells with NaN for no value, and the failures by position."""
    request = make_request(seeds, experiment, **keys)
    scored = np.ones((len(request.measures), experiment.rows), bool)
    values, failures = read_runs(request, slots.evaluate(source, request), scored)
    return values.reshape(len(seeds), -1), failures


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def best_score(results, criterion):
    with (results / "front.csv").open() as file:
        return min(float(row[criterion]) for row in csv.DictReader(file))
