"""Small studies on simulated data."""

import csv
from pathlib import Path

import numpy as np

from cogfront.carriers.local.carrier import Job, run_locally
from cogfront.study.study import Study

NOTE = "Simulated data: 100% <made> & up."
HOSTILE_THEORY = "=1+1 </script><i id=injected>$x_{&"
HOSTILE_CRITERION = "+<u>t</u> #1 ^~\\bad%"
HOSTILE_ROW = "<svg onload=x>\x01\r=2"
SEARCH = {"method": "nsga2", "population": 20, "budget": 200}


def model(name):
    return {"model": str(Path(__file__).parent / "models" / f"{name}.py")}


def design(rows):
    return {"design": {"item": [f"i{k}" for k in range(rows)], "x": np.linspace(0, 1, rows).tolist()}, "key": ["item"]}


def criterion(name, values, measure="p", fit="sse", rows=None, **more):
    cells = {"measure_of": [0] * len(values), "row_of": list(rows or range(len(values))), "value": list(values)}
    return {"name": name, "fit": fit, "experiment": "task", "measures": [measure], **cells, **more}


def study(name, criteria, theories, rows=8, search=SEARCH, experiment=None):
    content = {"name": name, "note": NOTE, "criteria": criteria, "theories": theories, "search": search}
    return Study.model_validate(content | {"experiments": {"task": experiment or design(rows)}})


P = [0.2, 0.35, 0.5, 0.6, 0.65, 0.75, 0.8, 0.8]
TIME = [2.1, 1.8, 1.7, 1.5, 1.2, 1.0, 0.9, 0.6]
LATER = [0.5, 0.5, 0.55]


def two_criteria():
    criteria = [criterion("accuracy", P), criterion("speed", TIME, "time", sd=[0.3] * 8, n=[9] * 8)]
    return study("two criteria", criteria, {"line": model("line"), "noisy": model("noisy")})


def awkward():
    """Hostile names, failures, a likelihood, a held-out criterion and a theory that lacks a measure."""
    experiment = design(8)
    experiment["design"]["item"][2] = HOSTILE_ROW
    criteria = [
        criterion("choices", P, fit="binomial", n=[20] * 8),
        criterion(HOSTILE_CRITERION, TIME, "time"),
        criterion("later", LATER, rows=[1, 4, 7], held_out=True),
    ]
    theories = {"line": model("line"), HOSTILE_THEORY: model("curve"), "noisy": model("noisy")}
    return study("<b>awkward</b> & co", criteria, theories, experiment=experiment)


BROKEN = model("odd") | {"parameters": {"level": -1}}


def odd():
    """No free parameter, a runaway one, a theory that stops, flat predictions, one row, and a held-out gap."""
    criteria = [
        criterion("falling", P[:7]),
        criterion("flat", TIME[:7], "time"),
        criterion("one row", [0.4]),
        criterion("gap", [0.7, 0.8], rows=[6, 7], held_out=True),
        {"name": "size", "fit": "parameters"},
    ]
    theories = {"fixed": model("odd") | {"parameters": {"level": 0.7}}, "runaway": model("odd"), "broken": BROKEN}
    return study("odd", criteria, theories, search={"budget": 30})


def together():
    """One criterion on two measures, in rounds that hold both theories."""
    both = criterion("both", TIME + P, fit="gaussian")
    both |= {"measures": ["p", "time"], "measure_of": [1] * 8 + [0] * 8, "row_of": [*range(8)] * 2}
    theories = {"noisy": model("noisy") | {"parameters": {"a": {"max": 0.8}}}, "line": model("line")}
    return study("together", [both], theories, search=SEARCH | {"method": "lane-gobet"})


def line_predictions(a, b, rows=8):
    """What models/line.py predicts, worked out apart from it."""
    x = [k / (rows - 1) for k in range(rows)]
    return {"p": [a + b * at for at in x], "time": [2 - 2 * (a + b) ** 4 * at for at in x]}


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def large(criteria, theories, rows, budget):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, rows)
    data = [rng.uniform(0.1, 0.4) + rng.uniform(0.1, 0.5) * x + rng.normal(0, 0.03, rows) for _ in range(criteria)]
    ranges = [{"a": {"min": 0, "max": 0.5 - 0.4 * k / theories}} for k in range(theories)]
    return study(
        "large",
        [criterion(f"data set {k + 1}", values.tolist()) for k, values in enumerate(data)],
        {f"line {k + 1}": model("line") | {"parameters": one} for k, one in enumerate(ranges)},
        rows,
        {"method": "nsga2", "population": min(budget // 2, 100), "budget": budget},
    )


def run(studies, root):
    """Returns each study's folder under its key."""
    run_locally([Job(one, root / key) for key, one in studies.items()], 2)
    return {key: root / key for key in studies}
