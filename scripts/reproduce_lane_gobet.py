"""Regenerates Lane & Gobet's Tables 3 and 4, ours beside the printed values. Given a page, writes them into it."""

import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cogfront.carriers.local.carrier import Job, run_locally
from cogfront.report.findings import Findings, load_findings
from cogfront.study.file import load_study
from cogfront.study.study import Search

THEORIES = ("context", "prototype", "perceptron", "chrest")
LABELS = {
    "sse_1st": "SSE 1ST",
    "sse_avg": "SSE AVG",
    "aad_1st": "AAD 1ST",
    "aad_avg": "AAD AVG",
    "aad_time": "TIME AAD",
}
# Rows as in LABELS, and columns as in THEORIES. Table 3(c) prints no time.
PRINTED = {
    "a": [
        (0.053, 0.186, 0.180, 0.893),
        (0.022, 0.073, 0.078, 0.507),
        (0.045, 0.085, 0.099, 0.191),
        (0.034, 0.060, 0.053, 0.160),
        (0.616, 0.594, 0.599, 0.069),
    ],
    "b": [
        (0.143, 0.270, 0.443, 1.117),
        (0.050, 0.120, 0.209, 0.713),
        (0.064, 0.099, 0.142, 0.206),
        (0.045, 0.071, 0.091, 0.157),
        (0.487, 0.465, 0.373, 0.076),
    ],
    "c": [
        (0.118, 0.249, 0.339, 1.183),
        (0.070, 0.094, 0.127, 0.689),
        (0.067, 0.100, 0.091, 0.218),
        (0.041, 0.065, 0.084, 0.162),
    ],
}
PRINTED_COUNTS = {"a": [(100,) * 4, (0, 0, 0, 400)], "b": [(100,) * 4, (0, 28, 350, 22), (0, 0, 400, 0)]}
CYCLES = 6


def run(searches: Sequence[Search], theories: Sequence[str] = THEORIES) -> list[Findings]:
    study = load_study("five-four")
    entered = {name: study.theories[name] for name in theories}
    with tempfile.TemporaryDirectory() as folder:
        jobs = [
            Job(study.model_copy(update={"search": search, "theories": entered}), Path(folder) / str(index))
            for index, search in enumerate(searches)
        ]
        run_locally(jobs)
        return [load_findings(job.folder) for job in jobs]


def each_criterion_alone(theories: Sequence[str] = THEORIES) -> list[list[tuple[float, float]]]:
    """Section 6.1: scores and their errors, by criterion and theory."""
    results = run([Search(method="summed", criteria=[name]) for name in LABELS], theories)
    fronts = [[theory.front for theory in findings.theories] for findings in results]
    return [[(f.scores[m := f.scores[:, k].argmin(), k], f.errors[m, k]) for f in row] for k, row in enumerate(fronts)]


def best_sums(findings: Findings) -> list[list[tuple[float, float]]]:
    members = [(theory.front, theory.front.scores.sum(axis=1).argmin()) for theory in findings.theories]
    return [[(front.scores[best, k], front.errors[best, k]) for front, best in members] for k in range(len(LABELS))]


def markdown(title: str, first_heading: str, rows: Sequence[Sequence[str]]) -> str:
    lines = [[first_heading, *THEORIES], ["---"] * (1 + len(THEORIES)), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def table_3(part: str, title: str, ours: list[list[tuple[float, float]]]) -> str:
    rows = []
    for index, label in enumerate(LABELS.values()):
        printed = [f" ({value:.3f})" for value in PRINTED[part][index]] if index < len(PRINTED[part]) else [""] * 4
        cells = [f"{score:.3f}" + f" ± {error:.3f}" * bool(error > 1e-9) for score, error in ours[index]]
        rows.append([label, *map("".join, zip(cells, printed, strict=True))])
    return markdown(f"Table 3({part}): {title}", "Criterion", rows)


def table_4(part: str, title: str, findings: Findings) -> str:
    rows = []
    for cycle in range(CYCLES):
        counts = PRINTED_COUNTS[part]
        printed = [f" ({count})" for count in counts[cycle]] if cycle < len(counts) else [""] * 4
        ours = (str(theory.history[cycle].genotypes) for theory in findings.theories)
        rows.append([str(cycle + 1), *map("".join, zip(ours, printed, strict=True))])
    return markdown(f"Table 4({part}): {title}", "Cycle", rows)


def tables() -> str:
    summed, sorted_, pooled, pooled_without_time = run(
        [
            Search(method="summed"),
            Search(method="lane-gobet"),
            Search(method="pooled", generations=CYCLES),
            Search(method="pooled", generations=CYCLES, criteria=list(LABELS)[:-1]),
        ]
    )
    return "\n".join(
        [
            table_3("a", "each criterion on its own", each_criterion_alone()),
            table_3("b", "the sum of the criteria", best_sums(summed)),
            table_3("c", "with non-dominated sorting", best_sums(sorted_)),
            table_4("a", "one mixed population, all criteria", pooled),
            table_4("b", "the same without time", pooled_without_time),
        ]
    )


if __name__ == "__main__":
    print(text := tables())
    for page in map(Path, sys.argv[1:]):
        page.write_text(re.sub(r"(?s)(?<=<!-- tables -->\n).*(?=<!-- /tables -->)", lambda _: text, page.read_text()))
