"""Simulates data under each theory in turn, and fits all the theories to each data set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cogfront.carriers.local.carrier import Job
from cogfront.compare.asking import TheoryModel, commonest
from cogfront.compare.digest import Digest
from cogfront.compare.folders import claim, fitted_folder, refuse_other_kind
from cogfront.compare.recovery.sampling import Assumed
from cogfront.compare.recovery.simulation import NoData, Simulator
from cogfront.compare.recovery.summary import Trial, summarise_recovery
from cogfront.compare.runner import Runner
from cogfront.compare.variants import GROUP, Studies, folder_name, own_seed, with_criteria
from cogfront.compare.winner import Fitted
from cogfront.study.space import Space
from cogfront_adapter.errors import CogfrontError, InputError, suggest
from cogfront_proto.arrays import Floats

MOST_FITS = 20_000
_MOST_DRAWS = 30


@dataclass(frozen=True)
class Request:
    repeats: int  # data sets for each theory
    theories: Sequence[str]  # to simulate; none means all
    fitted: Path | None  # draw genotypes from these results' fronts, not from the ranges
    assumed: Assumed


def recover(runner: Runner, studies: Studies, folder: Path, request: Request) -> Digest:
    """A data set depends only on the seed, its theory and its number, so more repeats or theories continue the work."""
    first = next(iter(studies.values()))
    for name in request.theories:
        if name not in first.theories:
            raise InputError(f"{first.origin}: has no theory {name!r} to simulate. {suggest(name, first.theories)}")
    names = [name for name in first.theories if name in request.theories or not request.theories]
    if not 1 <= request.repeats * len(names) <= MOST_FITS:
        raise InputError(
            f"repeats: there must be 1 to {MOST_FITS:,} data sets in all, not {request.repeats * len(names):,}."
        )
    refuse_other_kind(folder, "a recovery")
    # Data sets take their shape from the participants in turn, in a random order.
    order = sorted(studies, key=lambda participant: own_seed(first, "recovery", participant))[: request.repeats]

    def prepare(case: tuple[str, str]) -> Simulator:
        study = studies[case[1]]
        study = with_criteria(study, [criterion for criterion in study.criteria if not criterion.held_out])
        return Simulator(TheoryModel(runner, study, case[0]), request.assumed, one_participant=case[1] != GROUP)

    cases = [(name, participant) for name in names for participant in order]
    simulators = dict(zip(cases, runner.map(prepare, cases), strict=True))

    def simulate(case: tuple[str, int]) -> Trial:
        participant = order[case[1] % len(order)]
        simulator = simulators[case[0], participant]
        members = _front(request.fitted, participant, case[0], simulator.plan.space) if request.fitted else None
        return _trial(simulator, participant, case[1] + 1, members, folder)

    trials = runner.map(simulate, [(name, repeat) for repeat in range(request.repeats) for name in names])
    claim(folder, "a recovery")
    runner.run([trial.job for trial in trials])
    trials.sort(key=lambda trial: names.index(trial.theory))
    source = f"their fitted fronts in {request.fitted}" if request.fitted else "their ranges"
    digest = summarise_recovery(first, trials, [Fitted(trial.job.folder) for trial in trials], source)
    digest.write(folder)
    return digest


def _trial(simulator: Simulator, participant: str, number: int, members: Floats | None, folder: Path) -> Trial:
    name, space, rejected = simulator.plan.theory, simulator.plan.space, Counter[str]()
    note = f"Simulated data, made by the theory {name} for a recovery study. They are not human data."
    for attempt in range(_MOST_DRAWS):
        seed = own_seed(simulator.study, "recovery", name, number, attempt)
        rng = np.random.default_rng([seed, 0])
        genotype = space.genotypes(space.sample(rng, 1))[0] if members is None else rng.choice(members)
        try:
            study = simulator.simulate(genotype, seed, note)
        except NoData as reason:
            rejected[str(reason)] += 1
            continue
        job = Job(study, folder / "fits" / folder_name(name) / str(number))
        return Trial(name, number, participant, space, genotype, job, simulator.methods, rejected)
    raise CogfrontError(
        f"{simulator.model.place}: none of {_MOST_DRAWS} draws of its parameters gave a data set, mostly because: "
        f"{commonest(rejected)}"
    )


def _front(folder: Path, participant: str, theory: str, space: Space) -> Floats:
    found = Fitted(fitted_folder(folder, participant)).theories.get(theory)
    if not (found and found.plan and found.finished):
        raise InputError(f"{folder}: holds no finished fit of {theory!r}. Run the study first.")
    columns = found.plan.space.columns
    if lacking := [column for column in space.columns if column not in columns]:
        raise InputError(f"{folder}: {theory!r} was fitted without {lacking[0]!r}. Run the study again.")
    return found.front.genotypes.take([columns.index(column) for column in space.columns], axis=1)
