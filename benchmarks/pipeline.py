"""Times whole commands, start-up included, beside the time of the model alone. Large studies use simulated data."""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.markdown import print_table
from cogfront_adapter.shipped import shipped

COGFRONT = Path(sys.executable).with_name("cogfront")
SHRINK = 20 if "--quick" in sys.argv else 1

# It notes its own time in a file, which is the floor.
MODEL = """
import time
from typing import Annotated
import numpy as np
from cogfront_adapter import Real, model

rng = np.random.default_rng(0)
MIX, BASIS = rng.normal(size=({parameters}, 12)), rng.normal(size=(12, {rows})) / 3
clock = open("seconds.txt", "a", buffering=1)

@model(measures=["y"], batch={batch})
def simulated({arguments}):
    started = time.perf_counter()
    y = np.tanh((np.array([{names}]).T - 0.5) @ MIX) @ BASIS
    while time.perf_counter() - started < {busy}:
        pass
    print(time.perf_counter() - started, file=clock)
    return {{"y": y}}
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the most that all its processes held at once, with shared pages counted once


def cost(*command: object) -> Cost:
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            if process.wait(0.25):
                raise RuntimeError(f"failed: {command}")
            return Cost(time.perf_counter() - started, peak / 1e6)
        with contextlib.suppress(psutil.Error):
            memories = [one.memory_full_info() for one in (process, *process.children(recursive=True))]
            peak = max(peak, sum(getattr(memory, "pss", memory.rss) for memory in memories))


def quickest(*command: object) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run([str(part) for part in command], check=True, capture_output=True)
        return time.perf_counter() - started

    return min(once() for _ in range(3))


def simulated_study(
    folder: Path,
    search: str,
    *,
    parameters: int = 6,
    rows: int = 24,
    criteria: int = 3,
    theories: int = 1,
    busy: float = 0,
) -> Path:
    """A model that is `busy` takes that many seconds a run. Any other is a vectorised formula."""
    folder.mkdir()
    names = [f"x{index}" for index in range(parameters)]
    arguments = ", ".join(f"{name}: Annotated[float, Real(0, 1)]" for name in names)
    fields = {"parameters": parameters, "rows": rows, "batch": None if busy else 4096, "busy": busy}
    (folder / "model.py").write_text(MODEL.format(arguments=arguments, names=", ".join(names), **fields))
    rng = np.random.default_rng(0)
    mix, basis = rng.normal(size=(parameters, 12)), rng.normal(size=(12, rows)) / 3
    data = np.tanh(rng.normal(0, 0.1, (criteria, parameters)) @ mix) @ basis + rng.normal(0, 0.1, (criteria, rows))
    header = ",".join(["row", *(f"c{index}" for index in range(criteria))])
    np.savetxt(folder / "data.csv", np.column_stack([np.arange(rows), data.T]), "%.6g", ",", header=header, comments="")
    lines = ['note = "Simulated data."', '[experiments.task]\ndesign = "data.csv"', f"[search]\n{search}"]
    lines += [
        f'[criteria.c{k}]\nmeasure = "y"\ncolumn = "c{k}"\nfit = "{["sse", "aad"][k % 2]}"' for k in range(criteria)
    ]
    lines += [f'[theories.t{index}]\nmodel = "model.py"' for index in range(theories)]
    (folder / "study.toml").write_text("\n".join(lines))
    return folder


def model_seconds(study: Path) -> float:
    seconds = float(np.loadtxt(study / "seconds.txt").sum())
    (study / "seconds.txt").unlink()
    return seconds


def everyday(scratch: Path) -> list[list[str]]:
    protocol = Path(shutil.copytree(shipped("studies/five-four"), scratch / "protocol"))
    with (protocol / "study.toml").open("a") as file:
        file.write(f'\n[search]\nmethod = "lane-gobet"\ngenerations = {100 // SHRINK}\n')
    cost(COGFRONT, "run", "five-four", "--out", scratch / "warm")
    paper, done = cost(COGFRONT, "run", protocol, "--out", protocol / "out"), scratch / "five-four"
    api = f"import cogfront; cogfront.Study.load('five-four').run({str(scratch / 'api')!r}, progress=False)"
    jobs = {
        "`cogfront run five-four`": (cost(COGFRONT, "run", "five-four", "--out", done).seconds, "10 s"),
        "The same through the Python API": (cost(sys.executable, "-c", api).seconds, ""),
        "The same through `cogfront up`": (cost(COGFRONT, "up", "five-four", "--out", scratch / "up").seconds, ""),
        "`run` again on the finished study": (quickest(COGFRONT, "run", "five-four", "--out", done), ""),
        "`run --dry-run`": (quickest(COGFRONT, "run", "five-four", "--dry-run"), ""),
        "`report`": (quickest(COGFRONT, "report", done), ""),
        "`verify`": (quickest(COGFRONT, "verify", done), ""),
        "`check context`": (quickest(COGFRONT, "check", "context"), ""),
        "`cogfront --help`": (quickest(COGFRONT, "--help"), "0.3 s"),
    }
    rows = [["Lane & Gobet's full protocol", f"{paper.seconds:.1f} s, {paper.megabytes:.0f} MB", "20 s, 500 MB"]]
    return [["Job", "Measured", "Target"], *rows, *([job, f"{s:.2f} s", target] for job, (s, target) in jobs.items())]


def slow_model(scratch: Path) -> list[list[str]]:
    rows = [["Method", "One worker", "Of which the model", "cogfront's share", "Two workers", "Speed-up"]]
    for method in ("lane-gobet", "summed", "pooled", "nsga2", "tor-ritter", "auto"):
        study = simulated_study(
            scratch / method, f'method = "{method}"\nbudget = {5000 // SHRINK}', theories=4, busy=0.001
        )
        one, floor = cost(COGFRONT, "run", study, "--out", study / "1", "--workers", 1).seconds, model_seconds(study)
        two = cost(COGFRONT, "run", study, "--out", study / "2", "--workers", 2).seconds
        rows.append(
            [
                f"`{method}`",
                f"{one:.1f} s",
                f"{floor:.1f} s",
                f"{1 - floor / one:.0%}",
                f"{two:.1f} s",
                f"{one / two:.2f}×",
            ]
        )
    return rows


def large(scratch: Path) -> list[list[str]]:
    cases: dict[str, tuple[int, dict[str, int]]] = {
        "Usual: 6 parameters, 3 criteria, 24 rows": (2000, {}),
        "30 parameters": (2000, {"parameters": 30, "rows": 100}),
        "60 criteria": (2000, {"criteria": 60}),
        "20 theories": (2000, {"theories": 20}),
        "10,000 rows": (2000, {"rows": 10_000}),
        "100,000 evaluations": (100_000, {}),
        "A million evaluations": (1_000_000, {}),
    }
    rows = [["Study", "Evaluations a theory", "`run`", "The model alone", "Memory", "Record", "Resuming"]]
    for index, (label, (budget, shape)) in enumerate(cases.items()):
        study = simulated_study(scratch / f"large{index}", f"budget = {budget // SHRINK}", **shape)
        command = COGFRONT, "run", study, "--out", study / "out"
        spent, size = cost(*command), (study / "out" / "record.sqlite").stat().st_size / 1e6
        times = f"{spent.seconds:.1f} s", f"{model_seconds(study):.2f} s", f"{spent.megabytes:.0f} MB", f"{size:.0f} MB"
        rows.append([label, f"{budget // SHRINK:,}", *times, f"{cost(*command).seconds:.1f} s"])
        shutil.rmtree(study)
    return rows


if __name__ == "__main__":
    parts: list[Callable[[Path], list[list[str]]]] = [everyday, slow_model, large]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        with tempfile.TemporaryDirectory() as scratch_folder:
            print_table(part(Path(scratch_folder)))
