"""Prints what a study found."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cogfront.report import wording
from cogfront.report.findings import Findings
from cogfront.report.verdict import Verdict

_THEORIES_IN_A_TABLE = 4


def plain_console() -> Console:
    """Users' text stays text, and a log is wide enough for a table."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    return console


def print_summary(findings: Findings, verdict: Verdict, folder: Path) -> None:
    console = plain_console()
    if findings.study.note:
        console.print(findings.study.note)
    for start in range(0, len(findings.scored), _THEORIES_IN_A_TABLE):
        theories = findings.scored[start : start + _THEORIES_IN_A_TABLE]
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for heading in ("best score", *(theory.name for theory in theories)):
            table.add_column(Text(heading), overflow="fold")
        for column, criterion in enumerate(findings.study.criteria):
            name = criterion.name + " (held out)" * criterion.held_out
            table.add_row(Text(name), *(wording.score_text(theory.best(column)) for theory in theories))
        table.add_row("on global front", *(f"{one.on_global_front.sum()} of {len(one.front)}" for one in theories))
        table.add_row("evaluations", *(f"{theory.standing.evaluations:,}" for theory in theories))
        console.print(table)
    if reached := [theory.name for theory in findings.scored if theory.on_global_front.any()]:
        console.print(f"On the global front: {', '.join(reached)}.", soft_wrap=True)
    console.print(f"Verdict: {wording.headline(verdict)}", style="bold", soft_wrap=True)
    for one in verdict.theories.values():
        console.print(f"  {wording.sentence(one, verdict)}", soft_wrap=True)
    for line in wording.warnings(findings):
        console.print(f"Warning: {line}", style="yellow", soft_wrap=True)
    console.print(f"Results are in {folder}", soft_wrap=True)
