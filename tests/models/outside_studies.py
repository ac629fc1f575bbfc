"""Turns the outside data files into designs and data. Each function takes the `outside` fixture's folder.

Designs and data are dictionaries of columns, with the key columns in both.
"""

import csv

from cogfront_adapter import Experiment

# Nosofsky (1989): the gcm's c, attention to angle and bias for A, with r = p = 2 and no response scaling.
NOSOFSKY_1989 = {
    "size": (1.60, 0.10, 0.50),
    "angle": (3.20, 0.98, 0.43),
    "criss": (1.62, 0.80, 0.45),
    "diag": (2.42, 0.81, 0.49),
}
NOSOFSKY_1989_FIXED = {"r": 2, "p": 2, "scaling": 1, "guess": 0, "ct": 1}

# The R package catlearn's fit of ALCOVE to Nosofsky, Gluck, Palmeri, McKinley & Glauthier (1994).
CATLEARN_ALCOVE = {"c": 5.8219, "phi": 1.9539, "attention_rate": 0.9856, "weight_rate": 0.0754}
CATLEARN_SSE = 0.1419


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def _columns(rows, **kinds):
    return {name: [kind(row[name]) for row in rows] for name, kind in kinds.items()}


def nosofsky_1989(outside, condition):
    """The experiment, and for each stimulus the `count` of A answers (the file's category 0) among `n`."""
    rows = [row for row in read_rows(outside / "nosofsky1989.csv") if row["condition"] == condition]
    design = _columns(rows, stim_id=int, angle=float, size=float)
    design["category"] = [{"0": "A", "1": "B", "": None}[row["true_cat"]] for row in rows]
    data = {
        "stim_id": design["stim_id"],
        "count": [int(row["N"]) - int(row["obs_cat"]) for row in rows],
        "n": [int(row["N"]) for row in rows],
    }
    return Experiment(condition, design, ("stim_id",)), data


def nosofsky_1994(outside):
    """The six problems of Shepard, Hovland & Jenkins, and the mean `error` in each block of 16 trials."""
    data = _columns(read_rows(outside / "nosof94.csv"), type=int, block=int, error=float)
    stimuli = _columns(
        read_rows(outside / "shj_structures.csv"), type=int, stim=int, x1=int, x2=int, x3=int, category=str
    )
    design = {"type": data["type"], "block": data["block"]}
    return Experiment("shj", design, ("type", "block"), {"repeats": 2, "split_blocks": 1}, {"stimuli": stimuli}), data
