"""What a theory predicts at given parameters."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cogfront.compare.asking import Answered, TheoryModel, commonest
from cogfront.compare.digest import Digest
from cogfront.compare.folders import fitted_folder
from cogfront.compare.runner import Runner
from cogfront.compare.winner import Fitted
from cogfront.criteria.confirmation import Runs, confirm
from cogfront.report.csv_files import Row
from cogfront.report.results import Results
from cogfront.report.tables.table import Table, value_text
from cogfront.study.genes import make_gene
from cogfront.study.requests import evaluate_request, run_seeds, stable_number
from cogfront.study.space import Gene, Space
from cogfront.study.study import Study
from cogfront_adapter.errors import CogfrontError, InputError, Refused, suggest
from cogfront_adapter.parameters import declared
from cogfront_adapter.summary import summarise
from cogfront_proto.v1 import fitness_pb2 as pb

_MOST_VALUES = 50_000_000
_WEIGHT = re.compile(r"([\w-]+)\.(\d{1,4})(@.*)?", re.DOTALL)


class Request(NamedTuple):
    theory: str
    given: Mapping[str, Any]  # named as in a study (`w` is a list) or as in front.csv (`param.w.1`, `c@experiment`)
    fitted: Mapping[str, Any]
    runs: int | None
    simulate: bool


def fitted_values(folder: Path, participant: str, theory: str, member: int | None) -> dict[str, object]:
    own = fitted_folder(folder, participant)
    row = Results(own).member(theory, member).row
    return dict(Fitted(own).parameters(theory, None if member is None else row))


def genotype_of(model: TheoryModel, experiment: str, *sources: Mapping[str, Any]) -> Space:
    """A space of one genotype. Each parameter is from the first source that has it, or else at the model's default."""
    genes = []
    for message in model.describe(experiment).parameters:
        names = f"{message.name}@{experiment}", message.name
        value = next((source[name] for source in sources for name in names if name in source), None)
        try:
            genes.append(make_gene(message.name, declared(message), value, free=False, experiments=[experiment]))
        except ValueError as error:
            problem = "it has no value. Give it one" if value is None else str(error)
            raise InputError(f"{model.place}: the parameter {message.name!r}: {problem}") from None
    return Space(genes)


def by_parameter(columns: Mapping[str, Any]) -> dict[str, Any]:
    """Gather a simplex's columns into one list."""
    values: dict[str, Any] = {}
    weights: dict[str, dict[int, Any]] = {}
    for column, given in columns.items():
        name, value = str(column).removeprefix("param."), given.tolist() if hasattr(given, "tolist") else given
        if weight := _WEIGHT.fullmatch(name):
            weights.setdefault(weight[1] + (weight[3] or ""), {})[int(weight[2])] = value
        else:
            values[name] = value
    return values | {name: [own[index] for index in sorted(own)] for name, own in weights.items()}


def predict(runner: Runner, study: Study, request: Request) -> Digest:
    model = TheoryModel(runner, study, request.theory)
    plan, (experiments, warnings) = model.plan, _experiments(model)
    spaces = spaces_of(model, experiments, request)
    random = plan.stochastic or request.simulate
    runs = (1 if request.simulate else plan.runs) if request.runs is None else request.runs
    cells = len(plan.measures) * sum(study.experiments[name].rows for name in experiments)
    if not 1 <= runs <= _MOST_VALUES // cells:
        raise InputError(f"--runs: must be from 1 to {_MOST_VALUES // cells:,} for this study, not {runs:,}.")
    runs = runs if random else 1
    scorer, answers = plan.scorer(study.criteria, study.search.penalty), {}
    for name, space in spaces.items():
        scored = np.zeros((len(plan.measures), study.experiments[name].rows), bool)
        scored.flat[scorer.answer_cells(name, plan.measures, scored.shape[1])] = not request.simulate
        seed = stable_number(study.seed, "predict")
        seeds = run_seeds(seed, plan.theory, name, confirm=False, indices=np.arange(runs)[None])
        genotype = space.genotypes(np.zeros((1, 0)))
        message = evaluate_request(space, study.experiment_messages[name], plan.measures, genotype, seeds)
        message.mode = pb.MODE_SIMULATE if request.simulate else pb.MODE_PREDICT
        answers[name] = model.ask(message, scored)
    failures = sum((answer.failures for answer in answers.values()), Counter[str]())
    if not any(answer.completed.any() for answer in answers.values()):
        raise CogfrontError(f"{model.place}: every run failed, most with: {commonest(failures)}")

    rows = [row for name, answer in answers.items() for row in _rows(model, name, answer, random=random)]
    tables = {"predictions": Table("Predictions", "Means over the completed runs, beside each criterion's data.", rows)}
    if not request.simulate:
        tables["scores"] = _scores(model, answers)
    shown = {k: v for space in spaces.values() for k, v in space.shown(space.genotypes(np.zeros((1, 0)))[0]).items()}
    setting = ", ".join(f"{column} = {value_text(value)}" for column, value in shown.items()) or "no parameters"
    varies = any("@" in name for source in (request.given, request.fitted) for name in source)
    return Digest(
        title=f"Predictions of {plan.theory}",
        headline=f"{plan.theory} with {'parameters for each experiment' if varies else setting}"
        + f": {runs:,} run{'s' * (runs > 1)}" * random
        + ".",
        tables=tables,
        printed=("predictions", "scores"),
        notices=[study.note, "Simulated by a model: these are not human data." * request.simulate],
        warnings=warnings + [f"{count:,} runs failed: {reason}" for reason, count in sorted(failures.items())],
    )


def _experiments(model: TheoryModel) -> tuple[list[str], list[str]]:
    """Also those with no data, such as a condition that has yet to be run."""
    taken, warnings = [], []
    for name in model.study.experiments:
        try:
            model.describe(name)
            taken.append(name)
        except Refused as refusal:
            warnings.append(refusal.reason)
    return taken, warnings


def spaces_of(model: TheoryModel, experiments: list[str], request: Request) -> dict[str, Space]:
    given, fitted, space = by_parameter(request.given), by_parameter(request.fitted), model.plan.space
    known = [
        one.name + end for name in experiments for one in model.describe(name).parameters for end in ("", f"@{name}")
    ]
    for name in given.keys() - set(known):
        plain = [one for one in known if "@" in name or "@" not in one]
        raise InputError(f"{model.place}: the model has no parameter {name!r}. {suggest(name, plain)}")
    chosen = {*given, *fitted}
    if lacking := [gene.name + gene.suffix for gene, _ in space.free if not _is_set(gene, chosen)]:
        raise InputError(
            f"{model.place}: there is no value for {', '.join(lacking)}. Give each with --set NAME=VALUE, or take them "
            "from results with --from."
        )
    fixed = Space([gene for gene in space.genes if gene.fixed])
    held = by_parameter(fixed.shown(fixed.genotypes(np.zeros((1, 0)))[0]))
    return {name: genotype_of(model, name, given, fitted, held) for name in experiments}


def _is_set(gene: Gene, chosen: set[str]) -> bool:
    return gene.name in chosen or all(f"{gene.name}@{name}" in chosen for name in gene.experiments)


def _rows(model: TheoryModel, experiment: str, answer: Answered, *, random: bool) -> list[Row]:
    design, measures = model.study.experiments[experiment], model.plan.measures
    mean, count, spread = (part[0].tolist() for part in summarise(answer.values))
    own = ("experiment", "measure", "predicted", "sd", "runs")
    keys = {f"design.{name}" if name in own else name: design.design[name] for name in design.key}
    rows: list[Row] = []
    for cell, (measure, row) in enumerate((measure, row) for measure in measures for row in range(design.rows)):
        rows.append({"experiment": experiment} | {name: column[row] for name, column in keys.items()})
        rows[-1] |= {"measure": measure, "predicted": mean[cell]}
        if random:
            rows[-1] |= {"sd": spread[cell] if count[cell] > 1 else None, "runs": int(count[cell])}
    for one in (one for one in model.study.criteria if one.experiment == experiment):
        for measure_index, row, value in zip(one.measure_of, one.row_of, one.value, strict=True):
            if (measure := one.measures[measure_index]) in measures:
                rows[measures.index(measure) * design.rows + row][f"data.{one.name}"] = value
    return rows


def _scores(model: TheoryModel, answers: Mapping[str, Answered]) -> Table:
    study, plan = model.study, model.plan
    scorer, runs = plan.scorer(study.criteria, study.search.penalty), []
    for name in scorer.experiments:
        kept = scorer.answer_cells(name, plan.measures, study.experiments[name].rows)
        runs.append(Runs(answers[name].values[0][:, kept], answers[name].completed[0]))
    scores, errors, _ = confirm(scorer, runs, plan.runs, stable_number(study.seed, "predict"))
    table: list[Row] = [
        {"criterion": one.name, "fit": one.fit, "score": score, "se": error if plan.stochastic else 0.0}
        for one, score, error in zip(study.criteria, scores.tolist(), errors.tolist(), strict=True)
    ]
    return Table("Scores", "As a study would report them for this genotype.", table)
