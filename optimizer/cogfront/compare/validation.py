"""Tor & Ritter's validation table: how a list of settings does on fresh sets of runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cogfront.compare.asking import TheoryModel
from cogfront.compare.digest import Digest
from cogfront.compare.prediction import Request, spaces_of
from cogfront.compare.runner import Runner
from cogfront.criteria.scorer import Scorer
from cogfront.report.csv_files import Row
from cogfront.report.tables.table import Table
from cogfront.study.requests import evaluate_request, run_seeds, stable_number
from cogfront.study.study import Study
from cogfront.study.tables.options import ReadOptions
from cogfront.study.tables.shelf import Shelf
from cogfront_adapter.errors import InputError
from cogfront_adapter.summary import summarise
from cogfront_adapter.toml_file import located
from cogfront_proto.arrays import Floats

_MOST_SETTINGS = 1000
_TRUTH = {"true": True, "false": False}


def read_settings(source: Any, theory: str) -> dict[str, dict[str, Any]]:
    """A table with a column for each parameter and perhaps a `setting` column of names, or else a front.csv."""
    table = Shelf(Path()).open(str(source) if isinstance(source, Path) else source, ReadOptions())
    if not 0 < len(table) <= _MOST_SETTINGS:
        raise InputError(f"{table.name}: must hold 1 to {_MOST_SETTINGS:,} settings, not {len(table):,}.")
    headings = [heading for heading in table.headings if heading]
    if from_front := [heading for heading in headings if heading.startswith("param.")]:
        table = table.take(table.holds(table.find("theory"), [theory])) if table.has("theory") else table
        if not len(table):
            raise InputError(f"{table.name}: has no row of the theory {theory!r}.")
    names = [f"row {row + 1}" for row in range(len(table))]
    if table.has("setting"):
        names = [table.text(row, table.find("setting")) or name for row, name in enumerate(names)]
        headings.remove(table.headings[table.find("setting")])
    if len(set(names)) < len(names):
        raise InputError(f"{table.name}: two settings have the same name. Rename one.")
    columns = {heading: table.values(table.find(heading)) for heading in from_front or headings}
    return {
        name: {
            heading: _TRUTH.get(table.text(row, table.find(heading)).casefold(), value)
            for heading, values in columns.items()
            if (value := values[row]) is not None
        }
        for row, name in enumerate(names)
    }


def validate(
    runner: Runner, study: Study, theory: str, settings: Mapping[str, Mapping[str, Any]], sets: int, cap: int
) -> Digest:
    model = TheoryModel(runner, study, theory)
    scorer = model.plan.scorer(study.searched, study.search.penalty)
    rows = []
    for name, values in settings.items():
        with located(f"the setting {name!r}"):
            tries, clean = _clean_sets(model, scorer, values, sets, cap)
        rows.append({"setting": name, "tries": tries, "clean_sets": len(clean)} | _fit(study, scorer, clean))
    caption = (
        f"Sets of {model.plan.runs} runs were tried until {sets} had no failure, {cap} at most. Each score is the mean "
        "over those sets, with no penalty for the others. The worst measure has the largest mean absolute residual."
    )
    return Digest(
        title=f"Validation of {theory}",
        headline=f"{sum(row['clean_sets'] == sets for row in rows)} of {len(rows)} settings gave {sets} clean sets.",
        tables={"validation": Table("Validation", caption, rows)},
        printed=("validation",),
        notices=[study.note],
        method=[caption],
    )


def _clean_sets(
    model: TheoryModel, scorer: Scorer, values: Mapping[str, Any], sets: int, cap: int
) -> tuple[int, Floats]:
    """The tries that it took, and sets x runs x the scorer's cells."""
    study, plan = model.study, model.plan
    spaces = spaces_of(model, scorer.experiments, Request(plan.theory, values, {}, None, simulate=False))
    tries, clean = 0, np.zeros((0, plan.runs, len(scorer.cells)))
    while count := min(sets - len(clean), cap - tries):
        indices = np.arange(tries * plan.runs, (tries + count) * plan.runs).reshape(count, plan.runs)
        parts, completed = [], np.ones(count, bool)
        for name, space in spaces.items():
            rows = study.experiments[name].rows
            kept = scorer.answer_cells(name, plan.measures, rows)
            scored = np.isin(np.arange(len(plan.measures) * rows), kept).reshape(-1, rows)
            seeds = run_seeds(stable_number(study.seed, "validate"), plan.theory, name, confirm=False, indices=indices)
            genotypes = space.genotypes(np.zeros((count, 0)))
            request = evaluate_request(space, study.experiment_messages[name], plan.measures, genotypes, seeds)
            answer = model.ask(request, scored)
            parts.append(answer.values[:, :, kept])
            completed &= answer.completed.all(axis=1)
        tries, clean = tries + count, np.vstack([clean, np.concatenate(parts, axis=2)[completed]])
    return tries, clean


def _fit(study: Study, scorer: Scorer, clean: Floats) -> Row:
    if not len(clean):
        return {}
    predicted = summarise(clean)
    scores = scorer.score(predicted, np.ones((len(clean), len(scorer.experiments)))).mean(axis=0)
    residuals = [
        np.abs(term.fit.residuals(predicted.take(term.cells), term.human)).mean(axis=0) for term in scorer.terms
    ]
    sizes = np.concatenate(residuals)
    worst = scorer.cells[np.concatenate([term.cells for term in scorer.terms])[sizes.argmax()]]
    design = study.experiments[worst.experiment]
    label = ", ".join([worst.measure, *(str(design.design[column][worst.row]) for column in design.key)])
    means: Row = {f"mean {one.name}": score for one, score in zip(study.searched, scores.tolist(), strict=True)}
    return means | {"worst_measure": label, "its_residual": float(sizes.max())}
