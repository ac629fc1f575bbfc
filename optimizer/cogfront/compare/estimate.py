"""The runs and hours that a study will take, from a timed trial of each model."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from cogfront.aggregator.layout import Layout
from cogfront.compare.asking import TheoryModel, commonest
from cogfront.compare.digest import Digest
from cogfront.compare.runner import Runner
from cogfront.compare.variants import GROUP, Studies
from cogfront.report.csv_files import Row
from cogfront.report.tables.table import Table
from cogfront.search.method import Problem
from cogfront.search.methods import make_method
from cogfront.search.reserve import reserve
from cogfront.study.requests import evaluate_request, run_seeds
from cogfront.study.study import Study

_TRIAL_SECONDS = 0.3
_SLOW_SECONDS = 10  # one such run is trial enough, and starting up is a small part of it
_MOST_TRIAL_RUNS = 4096
_MOST_TRIAL_VALUES = 2_000_000


class Timing(NamedTuple):
    seconds: float  # for one run of each experiment
    runs: int
    failures: Counter[str]


def estimate(runner: Runner, studies: Studies) -> Digest:
    sizes = {name: sum(design.rows for design in study.experiments.values()) for name, study in studies.items()}
    typical = sorted(studies, key=sizes.__getitem__)[len(studies) // 2]
    study, in_typical_fits = studies[typical], sum(sizes.values()) / sizes[typical]
    rows: list[Row] = []
    warnings, model_seconds, all_runs, waits = [], 0.0, 0, []
    for name in study.theories:
        model = TheoryModel(runner, study, name)
        plan, timing, evaluations = model.plan, _time(model), _evaluations(model)
        experiments = len(Layout(study, plan, confirm=False).asked)
        runs = len(studies) * evaluations * plan.runs * experiments
        seconds = timing.seconds * evaluations * plan.runs * in_typical_fits
        usable = (study.search.parallel or evaluations) * plan.runs * experiments * len(studies)
        waits.append(seconds / min(runner.slots_for(model.theory.model), usable))
        all_runs, model_seconds = all_runs + runs, model_seconds + seconds
        rows.append(
            {"theory": name, "free_parameters": plan.space.free_parameters, "evaluations": evaluations * len(studies)}
            | {"runs": runs, "seconds_a_run": timing.seconds / experiments, "model_hours": seconds / 3600}
        )
        if timing.failures:
            warnings.append(
                f"{timing.failures.total():,} of {timing.runs:,} trial runs of {name} failed, most with: "
                f"{commonest(timing.failures)}"
            )
    wait = max(*waits, model_seconds / runner.width) if runner.shares_workers else max(waits)
    fits = f" in {len(studies):,} fits" * (GROUP not in studies)
    return Digest(
        title=f"The cost of {study.name}",
        headline=f"{'' if study.search.budget else 'At most '}{all_runs:,} runs{fits}: {_duration(model_seconds)} in "
        f"the models, or {_duration(wait)} on the workers at hand.",
        tables={"cost": Table("Cost", "From a timed trial at parameters drawn from each theory's ranges.", rows)},
        printed=("cost",),
        method=_caveats(study, len(studies)),
        warnings=warnings,
    )


def _caveats(study: Study, fits: int) -> list[str]:
    lines = [
        f"That is from the start, and without the time that {fits * len(study.theories):,} searches take to think."
    ]
    if not study.search.budget:
        lines.append("With no budget a search ends when it converges, often well before this limit.")
    return lines


def _evaluations(model: TheoryModel) -> int:
    study, plan = model.study, model.plan
    if not (evaluations := study.search.budget):
        method = make_method(Problem(seed=study.seed, criteria=study.searched, settings=study.search, plans=[plan]))
        evaluations = method.usual_evaluations(0)
        evaluations += reserve(plan, evaluations, len(study.searched), len(plan.scorer(study.searched, 0).cells))
    enumerated = study.search.method == "auto" and not plan.stochastic
    return int(min(evaluations, plan.space.size)) if enumerated else evaluations


def _time(model: TheoryModel) -> Timing:
    """Trials grow until they are long enough to time. They go to one worker, so the first leaves it warm."""
    study, plan, rng = model.study, model.plan, np.random.default_rng(model.study.seed)
    layout = Layout(study, plan, confirm=False)
    most = min(_MOST_TRIAL_RUNS, _MOST_TRIAL_VALUES // sum(asked.scored.size for asked in layout.asked))
    failures, total = Counter[str](), 0

    def trial(count: int) -> float:
        nonlocal total
        genotypes, seconds = plan.space.genotypes(plan.space.sample(rng, count)), 0.0
        for asked in layout.asked:
            indices = total + np.arange(count)[:, None]
            seeds = run_seeds(study.seed, plan.theory, asked.experiment, confirm=False, indices=indices)
            message = study.experiment_messages[asked.experiment]
            request = evaluate_request(plan.space, message, asked.measures, genotypes, seeds)
            answered = model.ask(request, asked.scored, shared=False)
            failures.update(answered.failures)
            seconds, total = seconds + answered.seconds, total + count
        return seconds

    count, seconds = 1, trial(1)
    # A vectorised model may still have been compiling.
    if seconds < _SLOW_SECONDS or plan.batch_size > 1:
        seconds = trial(count := 1 if seconds > _SLOW_SECONDS else 4)
        while seconds < _TRIAL_SECONDS and 4 * count <= most:
            seconds = trial(count := 4 * count)
    return Timing(seconds / count, total, failures)


def _duration(seconds: float) -> str:
    if seconds < 1:
        return "under a second"
    unit, size = ("hours", 3600) if seconds >= 5400 else ("minutes", 60) if seconds >= 120 else ("seconds", 1)
    return f"about {seconds / size:,.{int(seconds < 10 * size)}f} {unit}"
