"""Writes the files that lie beside a record."""

from pathlib import Path

from cogfront.report.csv_files import front_table, history_table, write_csv
from cogfront.report.findings import Findings, load_findings


def write_results(folder: Path) -> Findings:
    findings = load_findings(folder)
    write_csv(folder / "front.csv", *front_table(findings))
    write_csv(folder / "history.csv", *history_table(findings))
    return findings
