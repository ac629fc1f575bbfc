"""The runs and hours that a study will take, from a timed trial of each model."""

import itertools
import time
from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cogfront.aggregator.layout import Layout
from cogfront.aggregator.round import Entrant, OpenRound
from cogfront.compare.asking import TheoryModel, commonest
from cogfront.compare.digest import Digest
from cogfront.compare.runner import Runner
from cogfront.compare.variants import GROUP, Studies
from cogfront.report.csv_files import Row
from cogfront.report.tables.table import Table
from cogfront.search.driver import Driver
from cogfront.search.method import Problem
from cogfront.search.methods import make_method
from cogfront.search.reserve import reserve
from cogfront.study.requests import evaluate_request, run_seeds
from cogfront_proto.v1.search_pb2 import Event

_TRIAL_SECONDS = 0.3
_SEARCH_TRIAL_SECONDS = 3
_QUICK_EVALUATION_SECONDS = 0.02
_SLOW_SECONDS = 10  # one such run is trial enough, and starting up is a small part of it
_MOST_TRIAL_RUNS = 4096
_MOST_TRIAL_VALUES = 2_000_000


class Timing(NamedTuple):
    seconds: float  # for one run of each experiment
    runs: int
    failures: Counter[str]


class Searching(NamedTuple):
    evaluations: int  # that a fit is likely to make
    seconds: float  # in the search itself


def estimate(runner: Runner, studies: Studies) -> Digest:
    sizes = {name: sum(design.rows for design in study.experiments.values()) for name, study in studies.items()}
    typical = sorted(studies, key=sizes.__getitem__)[len(studies) // 2]
    study, fits, in_typical_fits = studies[typical], len(studies), sum(sizes.values()) / sizes[typical]
    rows: list[Row] = []
    warnings, work, waits, all_runs, likely_runs = [], 0.0, [], 0, 0
    for name in study.theories:
        model = TheoryModel(runner, study, name)
        plan, timing, most = model.plan, _time(model), _evaluations(model)
        searching = _try_search(model, most, timing.seconds * plan.runs)
        experiments = len(Layout(study, plan, confirm=False).asked)
        runs = fits * plan.runs * experiments  # for each evaluation
        seconds = timing.seconds * searching.evaluations * plan.runs * in_typical_fits
        slots = runner.slots_for(model.theory.model)
        at_once = min(slots, (study.search.parallel or most) * runs)
        waits.append(seconds / at_once + searching.seconds * fits / min(slots, fits))
        work += seconds + searching.seconds * fits
        all_runs, likely_runs = all_runs + most * runs, likely_runs + searching.evaluations * runs
        rows.append(
            {"theory": name, "free_parameters": plan.space.free_parameters, "most_runs": most * runs}
            | {"likely_runs": searching.evaluations * runs, "seconds_a_run": timing.seconds / experiments}
            | {"model_hours": seconds / 3600, "search_hours": searching.seconds * fits / 3600}
        )
        if timing.failures:
            warnings.append(
                f"{timing.failures.total():,} of {timing.runs:,} trial runs of {name} failed, most with: "
                f"{commonest(timing.failures)}"
            )
    wait = max(*waits, work / runner.width) if runner.shares_workers else max(waits)
    count = f"{all_runs:,} runs" + f" in {fits:,} fits" * (GROUP not in studies)
    if not study.search.budget:
        count = f"At most {count}" + f", and probably about {float(f'{likely_runs:.2g}'):,.0f}" * (
            likely_runs < all_runs
        )
    return Digest(
        title=f"The cost of {study.name}",
        headline=f"{count}: {_duration(work)} of work, or {_duration(wait)} on the workers at hand.",
        tables={"cost": Table("Cost", "From a timed trial of each model, and of a quick model's search.", rows)},
        printed=("cost",),
        method=["That is a rough figure, from the start, without starting processes or writing the record."]
        + ["With no budget a search ends when it converges, often well before its limit."] * (not study.search.budget),
        warnings=warnings,
    )


def _problem(model: TheoryModel) -> Problem:
    study = model.study
    settings = study.search.model_copy(update={"budget": None})
    return Problem(seed=study.seed, criteria=study.searched, settings=settings, plans=[model.plan])


def _try_search(model: TheoryModel, most: int, seconds_an_evaluation: float) -> Searching:
    """For a formula, the search takes longer than the model. So begin one, in memory, and go by its latest pace."""
    if seconds_an_evaluation > _QUICK_EVALUATION_SECONDS:
        return Searching(most, 0)
    for _ in itertools.islice(_search(model), 3):  # loads the libraries
        pass
    course, deadline = [(0, 0.0)], time.monotonic() + _SEARCH_TRIAL_SECONDS
    for progress in _search(model):
        course.append(progress)
        if time.monotonic() > deadline:
            (earlier, before), (spent, seconds) = course[len(course) * 2 // 3 - 1], progress
            return Searching(most, seconds + (seconds - before) / (spent - earlier) * max(most - spent, 0))
    return Searching(min(course[-1][0], most), course[-1][1])


def _search(model: TheoryModel) -> Iterator[tuple[int, float]]:
    """After each round, the evaluations so far and the CPU seconds of proposing and scoring them."""
    driver, entrants = Driver(_problem(model)), {model.name: Entrant(model.study, model.plan)}
    started, spent = time.thread_time(), 0
    rounds = deque(driver.tell(Event(budget=model.study.search.budget or 0)))
    while rounds:
        current = OpenRound(entrants, 1, rounds.popleft())
        for work in current.works:
            model.complete(work, shared=False)
        rounds.extend(driver.tell(current.feedback()))
        spent += sum(batch.evaluations for batch in current.batches)
        yield spent, time.thread_time() - started


def _evaluations(model: TheoryModel) -> int:
    study, plan = model.study, model.plan
    if not (evaluations := study.search.budget):
        evaluations = make_method(_problem(model)).usual_evaluations(0)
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
