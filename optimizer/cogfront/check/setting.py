"""Chooses the designs and parameter ranges on which a model is checked."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import cogfront_models
from cogfront.study.designs import ExperimentEntry, read_design
from cogfront.study.file import StudyFile, bundled_studies, open_study
from cogfront.study.genes import make_gene
from cogfront.study.plan import experiments_for, make_plan
from cogfront.study.sources import find_source
from cogfront.study.space import Space
from cogfront.study.study import Study
from cogfront_adapter.errors import Broken, InputError
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.names import check_plain
from cogfront_adapter.parameters import declared
from cogfront_adapter.shipped import shipped
from cogfront_adapter.slot import Slot, Source
from cogfront_adapter.toml_file import read_toml
from cogfront_proto.arrays import Flags
from cogfront_proto.v1 import fitness_pb2 as pb

MOST_EXPERIMENTS = 4


@dataclass(frozen=True)
class Setting:
    model: pb.DescribeResponse
    space: Space
    experiments: list[Experiment]
    scored: list[Flags]  # for each experiment, measures x rows: where NaN is a fault


def choose(reference: str, source: Source, study: str | None, design: Path | None) -> tuple[Study | Experiment, str]:
    """What to check the model on, and how to say so."""
    if study and design:
        raise InputError("give --study or --design, not both.")
    if design:
        return _read_experiment(design), f"the design {design}"
    if study:
        return _one_fit(study), f"the study {study}"
    if reference in cogfront_models.BUNDLED:
        nearby = {f"the bundled study {name}": path for name, path in bundled_studies().items()}
    else:
        path = Path(source.location).with_name("study.toml")
        nearby = {f"the study {path}": path} if source.kind != "grpc" and path.is_file() else {}
    for title, path in nearby.items():
        if any(_names(theory.model, path.parent, source) for theory in read_toml(path, StudyFile).theories.values()):
            return _one_fit(path), title
    return (
        _read_experiment(shipped("studies/five-four/design.csv")),
        "the bundled five-four design (name your own with --study or --design)",
    )


def find_setting(slot: Slot, source: Source, target: Study | Experiment) -> Setting:
    model = slot.describe(source, pb.DescribeRequest())
    measures = [measure.name for measure in model.measures]
    try:
        check_plain(model.name, "model name")
    except ValueError as error:
        raise Broken(str(error)) from None
    if not model.version or not measures:
        raise Broken("its description needs a version and at least one measure")

    def describe(experiment: Experiment) -> pb.DescribeResponse:
        description = slot.describe(source, pb.DescribeRequest(experiment=experiment.to_message()))
        if (description.version, description.measures) != (model.version, model.measures):
            raise Broken("its version or measures depend on the experiment; only its parameters may")
        return description

    if isinstance(target, Experiment):
        scored = np.ones((len(measures), target.rows), bool)
        return Setting(model, _declared_space(describe(target), target.name), [target], [scored])
    names = experiments_for(model, target.criteria)
    if not names:
        raise InputError(f"{target.origin}: no criterion scores {' or '.join(measures)}, which the model predicts.")
    experiments = [target.experiments[name].experiment(name) for name in names]
    if theories := [name for name, theory in target.theories.items() if _names(theory.model, Path(), source)]:
        plan = make_plan(target, theories[0], model, {one.name: describe(one) for one in experiments})
        experiments = experiments[:MOST_EXPERIMENTS]
        space = Space([gene for gene in plan.genes if set(gene.experiments) & set(names[:MOST_EXPERIMENTS])])
    else:
        experiments = experiments[:1]
        space = _declared_space(describe(experiments[0]), names[0])
    return Setting(model, space, experiments, [_scored_cells(target, one, measures) for one in experiments])


def _one_fit(reference: str | Path) -> Study:
    """If each participant is fitted, this is the first one's study."""
    opened = open_study(reference)
    return opened if isinstance(opened, Study) else next(iter(opened.values()))


def _names(reference: str, folder: Path, source: Source) -> bool:
    try:
        return find_source(reference, folder) == source
    except InputError:  # a worker's name
        return False


def _read_experiment(path: Path) -> Experiment:
    return read_design(ExperimentEntry(design=path.name), path.parent, str(path)).experiment(path.stem)


def _declared_space(description: pb.DescribeResponse, experiment: str) -> Space:
    genes = []
    for one in description.parameters:
        try:
            name = check_plain(one.name, "name")
            genes.append(make_gene(name, declared(one), None, free=None, experiments=[experiment]))
        except ValueError as error:
            raise Broken(f"its parameter {one.name!r:.70} is declared wrongly: {error}") from None
    return Space(genes)


def _scored_cells(study: Study, experiment: Experiment, measures: list[str]) -> Flags:
    scored = np.zeros((len(measures), experiment.rows), bool)
    for criterion in study.criteria:
        if criterion.experiment == experiment.name and set(criterion.measures) <= set(measures):
            places = np.array([measures.index(measure) for measure in criterion.measures])
            scored[places[criterion.measure_of], criterion.row_of] = True
    return scored
