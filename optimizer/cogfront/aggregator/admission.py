"""Enters a study in a record: as a new one, or as the continuation of the one that is there."""

import functools
import platform
import secrets
from importlib.metadata import version

from cogfront.aggregator.search_run import searches_of
from cogfront.aggregator.standing import Standing
from cogfront.record.record import Record
from cogfront.record.search_log import SearchLog
from cogfront.record.theory_log import TheoryLog
from cogfront.study.changes import first_difference
from cogfront.study.study import Study
from cogfront_adapter.errors import InputError


def admit(record: Record, study: Study) -> set[str]:
    """Returns the theories that now name another model or version. Raises InputError if it is a different study."""
    recorded = record.study if record.fact("id") else None
    fitted = _theories_with_results(record, recorded) if recorded else []
    if recorded and fitted and (difference := first_difference(recorded, study, fitted)):
        raise InputError(
            f"{record.folder}: holds a different study: {difference} has changed. Only a higher budget or a new theory "
            "continues a study. Undo the change, or write to another folder."
        )
    # What never gave a result starts afresh, so that a broken model can be mended and run again.
    for search, names in searches_of(recorded).items() if recorded else ():
        for name in names:
            if name not in fitted:
                SearchLog(record, search).erase()
                TheoryLog(record, name).erase()
            else:
                TheoryLog(record, name).set_stopped("")

    budgets = record.fact("budgets") if fitted else []
    record.set_fact(
        "budgets", budgets if budgets[-1:] == [study.search.budget or 0] else [*budgets, study.search.budget or 0]
    )
    if not fitted:
        record.set_fact("id", secrets.token_hex(8))
    used = record.fact("software") or []
    record.set_fact("software", used if _software() in used else [*used, _software()])
    record.set_study(study)
    if recorded is None:
        return set()
    return {name for name in fitted if recorded.theories[name].model_dump() != study.theories[name].model_dump()}


@functools.cache
def _software() -> dict[str, str]:
    software = {name: version(name) for name in ("cogfront", "numpy", "scipy")}
    return software | {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}


def _theories_with_results(record: Record, study: Study) -> list[str]:
    """Those whose search has scored a genotype, or holds a completed run of a round that is still open."""
    fitted = []
    for search, names in searches_of(study).items():
        logs = [TheoryLog(record, name) for name in names]
        scored = [len(Standing.load(log).searched) > 0 for log in logs]
        if any(log.stopped() and not has_scores for log, has_scores in zip(logs, scored, strict=True)):
            continue
        if any(scored) or SearchLog(record, search).blocks(1):
            fitted += names
    return fitted
