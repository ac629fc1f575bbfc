"""A theory once its model has described itself: all that is needed to search and score it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from pydantic import BaseModel, ConfigDict

from cogfront.criteria.criterion import Criterion
from cogfront.criteria.scorer import Scorer, applies
from cogfront.study.genes import make_gene
from cogfront.study.space import Gene, Space
from cogfront.study.study import Override, Study
from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.names import check_plain
from cogfront_adapter.parameters import Parameter, declared
from cogfront_proto.v1 import fitness_pb2 as pb

_DEFAULT_RUNS = 100
MOST_COORDINATES = 500


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    theory: str
    model: str  # the name that the model declares
    version: str
    measures: list[str]
    stochastic: bool
    batch_size: int
    runs: int
    genes: list[Gene]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and self.model_dump() == other.model_dump()

    @cached_property
    def space(self) -> Space:
        return Space(self.genes)

    def scorer(self, criteria: Sequence[Criterion], penalty: float) -> Scorer:
        return Scorer(criteria, self.measures, self.space.free_parameters, penalty)


def experiments_for(description: pb.DescribeResponse, criteria: Sequence[Criterion]) -> list[str]:
    """The experiments in which the model predicts something that is scored."""
    measures = [measure.name for measure in description.measures]
    return sorted({criterion.experiment for criterion in criteria if applies(criterion, measures)})


def make_plan(
    study: Study, name: str, model: pb.DescribeResponse, by_experiment: Mapping[str, pb.DescribeResponse]
) -> Plan:
    """`model` is the description for no experiment; `by_experiment` covers `experiments_for` it."""
    theory, place = study.theories[name], f"{study.origin}: theories.{name}"
    measures = [measure.name for measure in model.measures]
    if not experiments_for(model, study.searched):
        wanted = sorted({measure for criterion in study.searched for measure in criterion.measures})
        raise InputError(
            f"{place}: the model predicts {', '.join(measures) or 'nothing'}, but the criteria that are searched on "
            f"need {', '.join(wanted)}. Check each criterion's `measure`."
        )
    if wrong := {one.version for one in (model, *by_experiment.values())} - {theory.version or model.version}:
        raise InputError(
            f"{place}: expected version {theory.version or model.version!r} of the model, not {min(wrong)!r}."
        )
    plan = Plan(
        theory=name,
        model=model.name,
        version=model.version,
        measures=measures,
        stochastic=model.stochastic,
        batch_size=max(model.batch_size, 1),
        runs=(theory.runs or min(model.default_runs, 100_000) or _DEFAULT_RUNS) if model.stochastic else 1,
        genes=_genes(study, name, _declarations(by_experiment, place), experiments_for(model, study.searched)),
    )
    if plan.space.coordinates > MOST_COORDINATES:
        raise InputError(f"{place}: it has more than {MOST_COORDINATES} free parameters and choices. Fix some.")
    return plan


def _declarations(by_experiment: Mapping[str, pb.DescribeResponse], place: str) -> dict[str, dict[str, Parameter]]:
    declarations: dict[str, dict[str, Parameter]] = {}
    for experiment in sorted(by_experiment):
        for message in by_experiment[experiment].parameters:
            try:
                if message.simplex.size > MOST_COORDINATES:
                    raise ValueError(f"a simplex may have at most {MOST_COORDINATES} weights")
                declarations.setdefault(check_plain(message.name, "name"), {})[experiment] = declared(message)
            except ValueError as error:
                raise InputError(f"{place}: the model's parameter {message.name!r:.70} is wrong: {error}") from None
    return declarations


def _genes(study: Study, name: str, declarations: dict[str, dict[str, Parameter]], searched: list[str]) -> list[Gene]:
    theory, place = study.theories[name], f"{study.origin}: theories.{name}"
    for key, names in (("parameters", theory.parameters), ("free", theory.free or ())):
        for unknown in (one for one in names if one not in declarations):
            raise InputError(f"{place}.{key}: the model has no parameter {unknown!r}. {suggest(unknown, declarations)}")
    genes = []
    for parameter, by_experiment in declarations.items():
        setting = theory.parameters.get(parameter)
        free = None if theory.free is None else parameter in theory.free
        separate = isinstance(setting, Override) and setting.per is not None
        try:
            for experiments in [[one] for one in by_experiment] if separate else [list(by_experiment)]:
                declaration = by_experiment[experiments[0]]
                if any(by_experiment[other] != declaration for other in experiments):
                    raise ValueError('it differs between the experiments. Set it to { per = "experiment" }.')
                suffix = f"@{experiments[0]}" if separate else ""
                genes.append(
                    make_gene(parameter, declaration, setting, free=free, experiments=experiments, suffix=suffix)
                )
                if not genes[-1].fixed and not set(experiments) & set(searched):
                    raise ValueError(
                        f"nothing in {experiments[0]!r} is searched on, so it cannot be fitted there. Share it."
                    )
        except ValueError as error:
            raise InputError(f"{place}.parameters.{parameter}: {error}") from None
    return genes
