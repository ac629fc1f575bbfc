"""Decides whether a study continues a recorded one."""

from collections.abc import Collection

from cogfront.study.study import Study


def first_difference(recorded: Study, study: Study, fitted: Collection[str]) -> str | None:
    """Name a change other than a raised budget or a new theory. Only theories in `fitted` have results to protect."""
    if study.seed != recorded.seed:
        return "the seed"
    for name in sorted({*recorded.experiments, *study.experiments}):
        if recorded.experiment_messages.get(name) != study.experiment_messages.get(name):
            return f"the experiment {name!r}"
    if [one.name for one in recorded.criteria] != [one.name for one in study.criteria]:
        return "the list of criteria"
    for old, new in zip(recorded.criteria, study.criteria, strict=True):
        if old != new:
            return f"the criterion {new.name!r} or its data"
    for key, old_value in recorded.search:
        if key != "budget" and old_value != getattr(study.search, key):
            return f"search.{key}"
    if (study.search.budget or 0) < (recorded.search.budget or 0):
        return f"the budget, which can only be raised from {recorded.search.budget},"
    if study.search.steps_theories_together and list(study.theories) != list(recorded.theories):
        return f"the list of theories, which the method {study.search.method!r} searches together,"
    for name in fitted:
        # The model is compared by what it declares, once it has described itself, so a study's folder may move.
        old_theory, new_theory = (
            one.theories[name].model_dump(exclude={"model", "version"}) if name in one.theories else None
            for one in (recorded, study)
        )
        if old_theory != new_theory:
            return f"the theory {name!r}"
    return None
