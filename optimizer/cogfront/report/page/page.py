"""Fills in the template. The page is one file that loads nothing, and its policy lets only our own script run."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

import jinja2
import numpy as np

from cogfront.report import wording
from cogfront.report.drawing.figure import Figure
from cogfront.report.figures.predictions import CAPTION
from cogfront.report.figures.style import Style
from cogfront.report.findings import Findings
from cogfront.report.page.explorer import Explorer
from cogfront.report.results import Member, Results
from cogfront.report.tables.table import Table, numeric_columns

_MOST_CELLS = 6000  # shown of one table
_MOST_PARAMETER_FIGURES = 24
_DOWNLOAD_CHARACTERS = 250_000
_MOST_LOGS = 40
_LOG_CHARACTERS = 1500


def render_page(results: Results, members: Sequence[Member] = ()) -> str:
    findings, verdict = results.findings, results.verdict
    template, style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("report.html", "report.css", "report.js")
    )
    explorer = Explorer(results, members) if findings.scored else None
    environment = templates()
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    order = ("survives", "tied", "undecided", "eliminated")
    return environment.from_string(template).render(
        findings=findings,
        headline=wording.headline(verdict),
        outcomes=[
            (_key(Style.of(findings, theory)), one.outcome, wording.sentence(one, verdict))
            for outcome in order
            for theory in findings.scored
            if (one := verdict.theories[theory.name]).outcome == outcome
        ],
        warnings=wording.warnings(findings),
        evaluations=f"{sum(theory.standing.evaluations for theory in findings.theories):,}",
        figures=results.figures,
        tables=results.tables,
        most_parameter_figures=_MOST_PARAMETER_FIGURES,
        logs=_logs(findings),
        prediction_caption=CAPTION,
        explorer=explorer,
        downloads=_downloads(results.tables),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.globals |= {"numeric_columns": numeric_columns, "most_cells": _MOST_CELLS}
    return environment


def _key(style: Style) -> Figure:
    return Figure("", width=14, height=14, shapes=[style.marks(np.array([[7, 7]]), 5)])


def _downloads(tables: dict[str, Table]) -> dict[str, str]:
    """As many tables as there is room for, the first first."""
    downloads: dict[str, str] = {}
    room = _DOWNLOAD_CHARACTERS
    for name, table in tables.items():
        if len(table.rows) * 50 < room:
            texts = {f"{name}.csv": table.csv(), f"{name}.tex": table.latex()}
            if (size := sum(map(len, texts.values()))) < room:
                downloads |= texts
                room -= size
    return downloads


def _logs(findings: Findings) -> list[tuple[str, str]]:
    """The end of one log for each of the commonest failures."""
    logs = [
        (-theory.standing.failures[reason], f"{theory.name}: {reason}", log[-_LOG_CHARACTERS:])
        for theory in findings.theories
        for reason, log in theory.standing.failure_logs.items()
        if log.strip()
    ]
    return [(title, log) for _, title, log in sorted(logs)[:_MOST_LOGS]]
