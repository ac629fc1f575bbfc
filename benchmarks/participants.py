"""Times `cogfront run` on 120 simulated participants, each fitted alone with a formula model."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from cogfront.record.record import Record
from cogfront.record.theory_log import TheoryLog
from cogfront_adapter.shipped import shipped

TARGET_SECONDS, PARTICIPANTS, REPEATS = 30, 120, 10
STUDY = """\
per = "participant"
note = "Simulated data."

[experiments.five_four]
design = "design.csv"

[criteria.choices]
measure = "p_a"
data = "trials.csv"
column = "chose_a"
participant = "participant"
trials = true
fit = "binomial"

[theories.context]
model = "context"
parameters.ct = 1
"""


def write_study(folder, participants):
    """Each participant follows the context model, with parameters of their own."""
    design = shipped("studies/five-four/design.csv").read_text()
    rows, rng = list(csv.DictReader(design.splitlines())), np.random.default_rng(0)
    items = np.array([[int(row[f"a{k}"]) for k in range(4)] for row in rows])
    lines = ["participant,item,chose_a"]
    for participant in range(participants):
        similarity = np.exp(-rng.uniform(3, 10) * np.abs(items[:, None] - items) @ rng.dirichlet([3] * 4))
        to_a, to_b = (similarity @ [row["category"] == label for row in rows] for label in "AB")
        for row, p_a in zip(rows, 0.05 + 0.9 * to_a / (to_a + to_b), strict=True):
            lines += [f"{participant},{row['item']},{chose:d}" for chose in rng.random(REPEATS) < p_a]
    for name, text in {"design.csv": design, "trials.csv": "\n".join(lines), "study.toml": STUDY}.items():
        (folder / name).write_text(text)


def evaluations(folder):
    with Record(folder) as record:
        return TheoryLog(record, "context").history()[-1].evaluations


def timed_run(folder):
    started, before = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "-m", "cogfront", "run", folder / "study.toml", "--out", folder / "out"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started, sum(os.times()[2:4]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="12 participants, to see that this works")
    participants = 12 if parser.parse_args().quick else PARTICIPANTS
    with tempfile.TemporaryDirectory() as scratch:
        write_study(folder := Path(scratch), participants)
        (seconds, cpu), (resumed, _) = timed_run(folder), timed_run(folder)
        spent = np.mean([evaluations(own) for own in (folder / "out/participants").iterdir()])
    print(
        "| Task | cogfront | Floor: the same command once finished | Ratio | Target |\n| --- | --- | --- | --- | --- |"
    )
    print(
        f"| Fit {participants} participants to convergence, {spent:.0f} evaluations each | {seconds:.1f} s "
        f"({cpu:.1f} s of CPU) | {resumed:.1f} s | {seconds / resumed:.1f} | {TARGET_SECONDS} s for {PARTICIPANTS} |"
    )


if __name__ == "__main__":
    main()
