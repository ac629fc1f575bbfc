"""The job that services.py gives every system.

Draw genotypes of the context model uniformly, predict the 5-4 data, score two criteria, and record each genotype with
its predictions so that they survive a kill of the process.
"""

import json
import sys

import numpy as np

from cogfront.study.file import load_study
from cogfront.study.study import Search, Theory

FIVE_FOUR = load_study("five-four")
CRITERIA = [one for one in FIVE_FOUR.criteria if one.name in ("sse_1st", "sse_avg")]
EXPERIMENT = FIVE_FOUR.experiments["five_four"].experiment("five_four")

_CONTEXT = """
import dataclasses
import numpy as np
from cogfront_models.context import context as bundled

def one(experiment, w, c, guess, ct, measures):
    return {{"p_a": bundled(experiment, w[None], *np.array([[c], [guess], [ct]]), measures)["p_a"][0]}}

changes = {{"batch": {batch}}} if {batch} > 1 else {{"batch": None, "function": one}}
model = dataclasses.replace(bundled, name="{name}", **changes)
bundled = bundled.function
"""
_SLEEPER = """
import json, random, sys, time
for line in sys.stdin:
    request = json.loads(line)
    a, b, c = (request["params"][name] for name in "abc")
    time.sleep(seconds := random.uniform(0.1, 1))
    with open("slept", "a") as log:
        log.write(f"{seconds}\\n")
    p_a = [a + (b - a) * (row / 15) ** c for row in range(16)]
    print(json.dumps({"id": request["id"], "predictions": {"p_a": p_a}}), flush=True)
"""


def make_study(model, **search):
    theories = {"theory": Theory(model=model, version="1")}
    return FIVE_FOUR.model_copy(update={"criteria": CRITERIA, "theories": theories, "search": Search(**search)})


def write_context(folder, name, batch):
    """The bundled model, called with `batch` genotypes at a time."""
    (folder / f"{name}.py").write_text(_CONTEXT.format(name=name, batch=batch))
    return folder / f"{name}.py"


def write_sleeper(folder):
    """Returns the model, and the file in which it logs each sleep."""
    (folder / "sleeper.py").write_text(_SLEEPER)
    (folder / "sleeper.toml").write_text(
        f'version = "1"\ncommand = {json.dumps([sys.executable, "-IS", "sleeper.py"])}\nmeasures = ["p_a"]\n'
        "stochastic = false\n[parameters]\n"
        "a = { min = 0, max = 1 }\nb = { min = 0, max = 1 }\nc = { min = 0.1, max = 5 }\n"
    )
    return folder / "sleeper.toml", folder / "slept"


def draw(rng, count):
    """Four weights, the sensitivity, guessing and the time."""
    return np.column_stack([rng.dirichlet(np.ones(4), count), rng.random((count, 3)) * [20, 1, 3]])
