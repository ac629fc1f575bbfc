"""Prints what a study found."""

from pathlib import Path

from cogfront.report.findings import Findings


def print_summary(findings: Findings, folder: Path) -> None:
    for theory in findings.scored:
        print(
            theory.name,
            theory.standing.evaluations,
            theory.converged,
            len(theory.front),
            theory.front.scores.min(axis=0),
        )
