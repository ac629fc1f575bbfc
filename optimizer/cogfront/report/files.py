"""Writes the files that lie beside a record."""

from collections.abc import Sequence
from pathlib import Path

from cogfront.report.csv_files import front_table, history_table, write_csv, write_whole
from cogfront.report.findings import Findings, load_findings
from cogfront.report.page.page import render_page
from cogfront.report.results import Member, Results

FRONT, PROVISIONAL_FRONT, PAGE = "front.csv", "front.provisional.csv", "report.html"


def write_results(folder: Path) -> Findings:
    return write_files(Results(folder)).findings


def write_files(results: Results, members: Sequence[Member] = ()) -> Results:
    """`members` stay on the page even if it can hold only a sample. Returns the results that the files now show."""
    folder, findings = results.folder, results.findings
    write_csv(folder / (FRONT if findings.finished else PROVISIONAL_FRONT), *front_table(findings))
    if findings.finished:
        (folder / PROVISIONAL_FRONT).unlink(missing_ok=True)
    write_csv(folder / "history.csv", *history_table(findings))
    results.figures["front"].captioned().save(folder / "front.svg")
    write_whole(folder / PAGE, render_page(results, members).encode(errors="replace"))
    # A study that finished meanwhile, in another process, may have written its final files before these.
    if not findings.finished and load_findings(folder).finished:
        return write_files(Results(folder))
    return results
