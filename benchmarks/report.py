"""Times `cogfront report` in a new process, beside a process that only reads the same record."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.markdown import print_table
from cogfront.report.findings import load_findings
from cogfront.study.file import load_study
from cogfront.study.study import Search

sys.path.append(str(Path(__file__).parents[1] / "tests" / "report"))
import studies

READ = "import sys, pathlib, cogfront.report.findings as f; f.load_findings(pathlib.Path(sys.argv[1]))"
REPORT = "import sys, cogfront.cli; sys.argv[1:1] = ['report']; cogfront.cli.main()"
# What `cogfront run` has loaded by the time it writes its results is not counted.
ADDED = """
import pathlib, sys, time, moocore, cogfront.carriers.local.carrier
start = time.perf_counter()
from cogfront.report.files import write_results
write_results(pathlib.Path(sys.argv[1]))
print(time.perf_counter() - start)
"""


def timed(script: str, folder: Path, repeats: int) -> float:
    """The median of what the script prints, if it is `ADDED`, or else of its whole time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-c", script, folder], check=True, capture_output=True)
        times.append(float(done.stdout) if script == ADDED else time.perf_counter() - start)
    return sorted(times)[repeats // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke test on a fiftieth of the evaluations")
    share, repeats = (50, 1) if parser.parse_args().quick else (1, 3)
    five_four = load_study("five-four")
    formulae = {name: five_four.theories[name] for name in ("context", "prototype")}
    long_search = five_four.model_copy(update={"theories": formulae, "search": Search(budget=50_000 // share)})
    if share > 1:
        five_four = five_four.model_copy(update={"search": Search(budget=100)})
    cases = {
        "five-four": (five_four, "adds under 0.5 s"),
        "five-four's two formulae": (long_search, "under 3 s and 5 MB"),
        "60 criteria, 20 theories (simulated)": (studies.large(60, 20, 16, max(600 // share, 20)), "under 5 MB"),
        "10,000 rows, 3 theories (simulated)": (studies.large(2, 3, 10_000, max(200 // share, 20)), "under 5 MB"),
    }
    rows = [["Study", "Evaluations", "cogfront report", "Reading alone", "Ratio", "Added to a run", "Page", "Target"]]
    with tempfile.TemporaryDirectory() as root:
        for index, (title, (study, target)) in enumerate(cases.items()):
            [folder] = studies.run({str(index): study}, Path(root)).values()
            ours, floor, added = (
                timed(script, folder, repeats if index < 2 else 1) for script in (REPORT, READ, ADDED)
            )
            evaluations = sum(theory.standing.evaluations for theory in load_findings(folder).theories)
            figures = f"{evaluations:,}", f"{ours:.2f} s", f"{floor:.2f} s", f"{ours / floor:.1f}", f"{added:.2f} s"
            rows.append([title, *figures, f"{(folder / 'report.html').stat().st_size / 1e6:.2f} MB", target])
    print_table(rows)


if __name__ == "__main__":
    main()
