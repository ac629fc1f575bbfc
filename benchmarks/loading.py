"""Times loading a study of 100,000 simulated trial rows, beside pandas reading and averaging the same file."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from cogfront.study.file import open_study

GROUP = """
[experiments.e]
design = "design.csv"
key = ["condition", "item"]
[criteria.choices]
measure = "choice"
data = "{file}"
participant = "subject"
trials = true
fit = "binomial"
[criteria.times]
measure = "rt"
data = "{file}"
participant = "subject"
trials = true
fit = "scaled"
[theories.t]
model = "context"
"""
EACH = """
per = "participant"
[experiments.e]
design = "{file}"
participant = "subject"
key = "trial"
inputs = ["choice", "reward"]
ignore = "rt"
[criteria.choices]
measure = "choice"
fit = "binomial"
[theories.t]
model = "context"
"""
PARTICIPANTS = 125
TARGET_SECONDS = 1


def simulated_trials(rows: int) -> pd.DataFrame:
    rng, index = np.random.default_rng(1), np.arange(rows)
    trial = index // PARTICIPANTS
    columns = {
        "subject": [f"s{number}" for number in index % PARTICIPANTS],
        "trial": trial + 1,
        "condition": np.where(trial % 2, "easy", "hard"),
        "item": [f"E{number}" for number in trial // 2 % 16],
        "choice": rng.integers(0, 2, rows),
        "reward": rng.integers(0, 2, rows),
        "rt": rng.lognormal(size=rows).round(6),
    }
    return pd.DataFrame(columns)


def average_with_pandas(frame: pd.DataFrame) -> object:
    own = frame.groupby(["condition", "item", "subject"]).rt.mean()
    choices = frame.groupby(["condition", "item"]).choice.agg(["mean", "count"])
    return choices, own.groupby(["condition", "item"]).agg(["mean", "std", "count"])


def split_with_pandas(frame: pd.DataFrame) -> object:
    return {name: own.to_dict("list") for name, own in frame.groupby("subject")}


def median_seconds(job: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke test on 4,000 rows")
    rows, repeats = (4_000, 1) if parser.parse_args().quick else (100_000, 5)
    trials = simulated_trials(rows)
    print("| Job | cogfront | pandas | pandas / cogfront | Target |\n| --- | --- | --- | --- | --- |")

    def report(job: str, ours: float, peer: float, target: str) -> None:
        print(f"| {job} | {ours:.3f} s | {peer:.3f} s | {peer / ours:.2f} | {target} |")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trials[["condition", "item"]].drop_duplicates().to_csv(folder / "design.csv", index=False)
        trials.to_csv(folder / "trials.csv", index=False)
        trials.to_csv(folder / "european.csv", index=False, sep=";", decimal=",", encoding="utf-16")
        trials.to_excel(folder / "trials.xlsx", index=False)
        european = {"sep": ";", "decimal": ",", "encoding": "utf-16"}
        for job, study, file, read, options, finish in [
            ("CSV, averaged", GROUP, "trials.csv", pd.read_csv, {}, average_with_pandas),
            ("UTF-16 with decimal commas, averaged", GROUP, "european.csv", pd.read_csv, european, average_with_pandas),
            ("xlsx, averaged", GROUP, "trials.xlsx", pd.read_excel, {"engine": "calamine"}, average_with_pandas),
            (f"CSV, a study for each of {PARTICIPANTS}", EACH, "trials.csv", pd.read_csv, {}, split_with_pandas),
        ]:
            (folder / "study.toml").write_text(study.format(file=file))
            ours = median_seconds(lambda: open_study(folder), repeats)
            peer = median_seconds(lambda: finish(read(folder / file, **options)), repeats)  # noqa: B023
            report(f"{rows:,} rows: {job}", ours, peer, f"under {TARGET_SECONDS} s")

    def in_new_process(script: str) -> float:
        return median_seconds(lambda: subprocess.run([sys.executable, "-c", script], check=True), repeats)

    report(
        "A new process loads five-four (pandas: its import alone)",
        in_new_process("import cogfront.study.file as file; file.load_study('five-four')"),
        in_new_process("import pandas"),
        "none",
    )


if __name__ == "__main__":
    main()
