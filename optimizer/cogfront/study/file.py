"""Reads a study file and everything that it names."""

import gc
import os
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from cogfront.criteria.criterion import PARAMETER_COUNT, Criterion
from cogfront.study.criterion_entry import CriterionEntry
from cogfront.study.data import HumanData
from cogfront.study.designs import DesignTable, ExperimentEntry
from cogfront.study.sources import find_source, is_worker_name
from cogfront.study.study import MOST_CRITERIA, MOST_THEORIES, Name, Search, Seed, Study, Theory
from cogfront.study.tables.cells import natural_order
from cogfront.study.tables.shelf import Shelf
from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.shipped import shipped
from cogfront_adapter.toml_file import Table, check_table, located, read_toml

MOST_EXPERIMENTS = 250
MOST_PARTICIPANTS = 10_000


class StudyFile(Table):
    name: Name | None = None
    seed: Seed = 1
    note: str = ""
    per: Literal["participant"] | None = None
    experiments: Annotated[dict[Name, ExperimentEntry], Field(min_length=1, max_length=MOST_EXPERIMENTS)]
    criteria: Annotated[dict[Name, CriterionEntry], Field(min_length=1, max_length=MOST_CRITERIA)]
    theories: Annotated[dict[Name, Theory], Field(min_length=1, max_length=MOST_THEORIES)]
    search: Search = Field(default_factory=Search)


def bundled_studies() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(shipped("studies").glob("*/study.toml"))}


def find_study(reference: str | Path) -> Path:
    """Resolve a file, a folder that holds study.toml, or a bundled name."""
    for path in (Path(reference), Path(reference) / "study.toml"):
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
            return path
    if bundled := bundled_studies().get(str(reference)):
        return bundled
    raise InputError(
        f"{reference}: is neither a study file nor a bundled study. {suggest(str(reference), bundled_studies())}"
    )


def open_study(reference: str | Path, *, seed: int | None = None) -> Study | dict[str, Study]:
    """Load either kind: one study or, for per = "participant", a study for each participant by name."""
    written, folder, origin = read_file(reference, seed)
    return (read_participants if written.per else read_study)(written, folder, origin)


def load_study(reference: str | Path, *, seed: int | None = None) -> Study:
    return read_study(*read_file(reference, seed))


def load_participants(reference: str | Path, *, seed: int | None = None) -> dict[str, Study]:
    return read_participants(*read_file(reference, seed))


def read_file(reference: str | Path, seed: int | None) -> tuple[StudyFile, Path, str]:
    path = find_study(reference)
    written = read_toml(path, StudyFile)
    default_name = path.resolve().parent.name if path.stem == "study" else path.stem
    changes: dict[str, Any] = {"name": written.name or default_name[:100].strip() or "study"}
    if seed is not None:
        changes["seed"] = seed
    return written.model_copy(update=changes), path.parent, str(path)


def read_study(written: StudyFile, folder: Path, origin: str) -> Study:
    """Paths are relative to `folder`, and errors name `origin`."""
    if written.per:
        raise InputError(
            f'{origin}: per = "participant" asks for a fit of each participant, but this works on one fit. '
            "Remove `per` to fit the group."
        )
    return _read(written, folder, origin)[""]


def read_participants(written: StudyFile, folder: Path, origin: str) -> dict[str, Study]:
    """A study for each participant, in natural order. A name is the user's text, so it may not suit a path."""
    if not written.per:
        raise InputError(f'{origin}: fits the group as a whole. To fit each participant, add per = "participant".')
    return _read(written, folder, origin)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A table's rows hold no cycles, but the garbage collector would spend a third of the time looking for some."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_without_collecting()
def _read(written: StudyFile, folder: Path, origin: str) -> dict[str, Study]:
    """Whatever can be checked without the tables is checked before they are read."""
    fitted = {name: entry for name, entry in written.criteria.items() if entry.fit != PARAMETER_COUNT}
    experiment_of = {name: _experiment_of(one, written, f"{origin}: criteria.{name}") for name, one in fitted.items()}
    for name, experiment in written.experiments.items():
        if experiment.participant is not None and not written.per:
            raise InputError(
                f"{origin}: experiments.{name}.participant: gives each participant a design, so add "
                'per = "participant" at the top of the study. To fit them all at once, put the column in `key` instead.'
            )
    if not fitted:
        raise InputError(f"{origin}: criteria: at least one must be a fit to data. Add one.")
    theories = {name: _anchored(one, folder, f"{origin}: theories.{name}") for name, one in written.theories.items()}

    shelf = Shelf(folder)
    tables = {
        name: DesignTable(one, shelf, f"{origin}: experiments.{name}") for name, one in written.experiments.items()
    }
    data = {
        name: HumanData(name, entry, tables[experiment_of[name]], shelf, f"{origin}: criteria.{name}")
        for name, entry in fitted.items()
    }
    scored: dict[Hashable, set[int]] = {}
    for one in data.values():
        scored.setdefault(one.table.source, set()).update(one.scored_columns)
    for one in data.values():
        one.refuse_leak(scored)
    designs = {name: table.designs(scored) for name, table in tables.items()}

    participants = _participants([*data.values(), *(one for one in tables.values() if one.participants)], written)
    criteria: dict[str, list[Criterion]] = {label: [] for label in participants}
    for name, entry in written.criteria.items():
        if name not in data:
            own = {label: [Criterion(name=name, fit=entry.fit, held_out=entry.held_out)] for label in participants}
        elif written.per:
            own = data[name].of_each_participant(experiment_of[name])
        else:
            own = {"": data[name].of_group(experiment_of[name])}
        for label, made in own.items():
            criteria[label] += made

    common = {"name": written.name or "study", "seed": written.seed, "note": written.note, "search": written.search}
    studies = {}
    for label, shown in participants.items():
        experiments = {name: own.get(label) or own[""] for name, own in designs.items()}
        content = {"experiments": experiments, "criteria": criteria[label], "theories": theories, "origin": origin}
        studies[shown] = check_table(common | content, Study, origin)
    return studies


def _experiment_of(entry: CriterionEntry, written: StudyFile, place: str) -> str:
    names = list(written.experiments)
    if entry.experiment is None and len(names) > 1:
        raise InputError(f"{place}: the study has several experiments. Name one with `experiment`: {', '.join(names)}.")
    name = names[0] if entry.experiment is None else entry.experiment
    if name not in names:
        raise InputError(f"{place}.experiment: there is no experiment {name!r}. {suggest(name, names)}")
    if written.per and entry.participant is None and written.experiments[name].participant is None:
        raise InputError(f"{place}: to fit each participant, name the data's column of them with `participant`.")
    return name


def _participants(parts: list[HumanData | DesignTable], written: StudyFile) -> dict[str, str]:
    """Each one's label and name. All must be in every table, or their scores could not be compared."""
    if not written.per:
        return {"": ""}
    everyone = {label: (name, part) for part in reversed(parts) for label, name in part.participants.items()}
    for part in parts:
        if len(part.participants) > MOST_PARTICIPANTS:
            raise InputError(f"{part.place}: has more than the limit of {MOST_PARTICIPANTS:,} participants to fit.")
        if absent := everyone.keys() - part.participants.keys():
            name, other = everyone[min(absent)]
            raise InputError(
                f"{part.place}: {part.table.name}: has no rows for the participant {name!r}, who is in "
                f"{other.table.name}. Add them, or leave the participant out with `exclude`."
            )
    return {label: everyone[label][0] for label in sorted(everyone, key=natural_order)}


def _anchored(theory: Theory, folder: Path, place: str) -> Theory:
    """Make a model's path absolute. A bare name is looked up by the carrier."""
    if is_worker_name(theory.model):
        return theory
    with located(f"{place}.model"):
        return theory.model_copy(update={"model": find_source(theory.model, folder).location})
