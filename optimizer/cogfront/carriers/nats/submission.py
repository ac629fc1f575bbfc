"""Makes a study fit to leave this machine: each model becomes a worker's name, and no path is left in it."""

from pathlib import Path

import cogfront_models
from cogfront.study.plan import experiments_for, make_plan
from cogfront.study.sources import find_source, is_worker_name
from cogfront.study.study import Study, Theory
from cogfront_adapter.errors import CogfrontError, InputError, ModelTrouble, Refused, Unreachable
from cogfront_adapter.names import is_plain
from cogfront_adapter.slot import Slots, Source
from cogfront_proto.v1.fitness_pb2 import DescribeRequest, DescribeResponse, Experiment

ORIGIN = "the submitted study"


class Preparer:
    """Keeps the models that it starts, and what they say, for any number of studies."""

    def __init__(self) -> None:
        self._slots = Slots()
        self._described: dict[tuple[Source, str], DescribeResponse] = {}

    def close(self) -> None:
        self._slots.close()

    def prepare(self, study: Study) -> Study:
        """Raises InputError as a local run would, for every model that can be started here."""
        theories = {name: self._theory(study, name) for name in study.theories}
        owners: dict[tuple[str, str | None], str] = {}
        for name, theory in theories.items():
            first = owners.setdefault((theory.model, theory.version), name)
            models = {study.theories[one].model for one in (first, name)}
            if len(models) > 1 and all(map(_is_local, models)):
                raise InputError(
                    f"{study.origin}: the models of {first!r} and {name!r} both declare the name {theory.model!r} and "
                    "the same version, so their workers would share a queue. Rename one."
                )
        return study.model_copy(update={"theories": theories, "origin": ORIGIN})

    def _theory(self, study: Study, name: str) -> Theory:
        theory, place = study.theories[name], f"{study.origin}: theories.{name}"
        if not _is_local(theory.model):
            return theory
        source, subject = find_source(theory.model, Path.cwd()), ""
        try:
            model, by_experiment = self._describe(source, None), {}
            for experiment in experiments_for(model, study.criteria):
                subject = f"the model cannot take the experiment {experiment!r}: "
                by_experiment[experiment] = self._describe(source, study.experiment_messages[experiment])
        except Refused as trouble:
            raise InputError(f"{place}: {subject}{trouble}") from None
        except (ModelTrouble, Unreachable) as trouble:
            if is_worker_name(theory.model):  # a bundled model that needs something which only its workers have
                return theory
            raise CogfrontError(
                f"{place}: the model cannot run here to say its name: {trouble}\n"
                "Mend it, or set `model` to the name under which its workers offer it."
            ) from None
        plan = make_plan(study, name, model, by_experiment)
        if not is_plain(plan.model):
            raise InputError(
                f"{place}: the model's name {plan.model!r:.80} must be 1 to 64 letters, digits, '_' or '-'."
            )
        return theory.model_copy(update={"model": plan.model, "version": plan.version})

    def _describe(self, source: Source, experiment: Experiment | None) -> DescribeResponse:
        key = source, experiment.id if experiment else ""
        if key not in self._described:
            self._described[key] = self._slots.describe(source, DescribeRequest(experiment=experiment))
        return self._described[key]


def _is_local(reference: str) -> bool:
    return reference in cogfront_models.BUNDLED or not is_worker_name(reference)
