"""Small studies on simulated data, with models that a test controls."""

import csv
import json
import secrets
import sys
from pathlib import Path

from services import toy

from cogfront.carriers.local.carrier import Job, run_locally
from cogfront.report.csv_files import csv_text, front_table
from cogfront.report.findings import load_findings
from cogfront.study.file import load_study

NSGA2 = {"method": "nsga2", "population": 8, "budget": 64}
VECTORISED = """
from typing import Annotated
import numpy as np
from cogfront_adapter import Real, model

@model(name="{name}", measures=["y"], batch=5)
def curve(experiment, a: Annotated[np.ndarray, Real(0, 4)], b: Annotated[np.ndarray, Real(0, 2)]):
    return {{"y": a[:, None] * np.array(experiment.design["x"]) ** b[:, None]}}
"""


def unique(stem):
    """Tests can then share a service without sharing queues."""
    return f"{stem}-{secrets.token_hex(3)}"


class Toy:
    """With `grid`, it is deterministic and has five genotypes: a is 0, 1, 2, 3 or 4."""

    def __init__(self, parent, name=None, *, grid=False, fault="none", version="1", program=None, noise=None):
        self.name = name or unique("toy")
        self.folder = parent / unique(self.name)
        self.folder.mkdir(parents=True)
        self.path = self.folder / "model.toml"
        noise = (0 if grid else 0.1) if noise is None else noise
        command = [program or sys.executable, "-IS", toy.__file__, str(noise), fault]
        self.path.write_text(
            f'name = "{self.name}"\nversion = "{version}"\ncommand = {json.dumps(command)}\nmeasures = ["y"]\n'
            f"stochastic = {json.dumps(not grid)}\nruns = 3\n[parameters]\n"
            + ("a = { min = 0, max = 4, integer = true }\nb = { default = 0.5 }\n" if grid else "")
            + ("" if grid else "a = { min = 0, max = 4 }\nb = { min = -1, max = 1 }\n")
        )
        self.control()
        self.forget()

    def __fspath__(self):
        return str(self.path)

    def control(self, **settings):
        (self.folder / "draft").write_text(json.dumps(settings))
        (self.folder / "draft").replace(self.folder / "control.json")

    def forget(self):
        (self.folder / "trace").write_text("")

    @property
    def runs(self):
        """The seed and parameters of every run that has begun."""
        return [tuple(map(float, line.split())) for line in (self.folder / "trace").read_text().splitlines()]


def vectorised(parent):
    name = unique("curve")
    path = parent / f"{name}.py"
    path.write_text(VECTORISED.format(name=name))
    return path


def write_study(folder, theories, search=NSGA2, *, seed=1, secret=0.0, rows=4, padding=0):
    """A theory is a model, or a table with one. The criteria pull a to 2 and to 3; `secret` is held out."""
    folder.mkdir(parents=True, exist_ok=True)
    note = "n" * padding + "!"
    (folder / "design.csv").write_text("row,x,note\n" + "".join(f"r{x},{x % 4},{note}\n" for x in range(rows)))
    lines = (f"r{x},{2 * x + 0.5},{3 * x + 0.25},{secret * x + 0.123456789}\n" for x in range(4))
    (folder / "human.csv").write_text("row,low,high,secret\n" + "".join(lines))
    text = f'name = "lines"\nseed = {seed}\n[experiments.lines]\ndesign = "design.csv"\nkey = ["row"]\n'
    for column in ("low", "high", "secret"):
        text += f'[criteria.{column}]\nexperiment = "lines"\nmeasure = "y"\ndata = "human.csv"\ncolumn = "{column}"\n'
        text += f'fit = "sse"\nheld_out = {json.dumps(column == "secret")}\n'
    tables = {f"theories.{name}": one if isinstance(one, dict) else {"model": one} for name, one in theories.items()}
    for heading, table in (tables | {"search": search}).items():
        text += f"[{heading}]\n"
        text += "".join(
            f"{key} = {json.dumps(value, default=lambda p: p.__fspath__())}\n" for key, value in table.items()
        )
    (folder / "study.toml").write_text(text)
    return folder / "study.toml"


def job(study, name="out"):
    return Job(load_study(study), study.parent / name)


def front_of(folder):
    """What front.csv would hold, without the time that the rest of the report takes."""
    findings = load_findings(folder)
    assert findings.finished
    assert findings.scored
    return csv_text(*front_table(findings))


def local_front(study):
    local = job(study, unique("local"))
    run_locally([local], 1)
    return front_of(local.folder)


def front_rows(folder):
    with Path(folder, "front.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
