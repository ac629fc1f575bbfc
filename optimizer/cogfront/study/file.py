"""Reads a study file and everything that it names."""

from pathlib import Path
from typing import Any

from pydantic import Field

from cogfront.study.data import CriterionEntry, read_criteria
from cogfront.study.designs import ExperimentEntry, read_design
from cogfront.study.sources import find_source, is_worker_name
from cogfront.study.study import Name, Search, Seed, Study, Theory
from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.shipped import shipped
from cogfront_adapter.toml_file import Table, check_table, read_toml


class StudyFile(Table):
    name: Name | None = None
    seed: Seed = 1
    note: str = ""
    experiments: dict[Name, ExperimentEntry]
    criteria: dict[Name, CriterionEntry]
    theories: dict[Name, Theory]
    search: Search = Field(default_factory=Search)


def bundled_studies() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(shipped("studies").glob("*/study.toml"))}


def find_study(reference: str | Path) -> Path:
    """Resolve a file, a folder that holds study.toml, or a bundled name."""
    for path in (Path(reference), Path(reference) / "study.toml"):
        if path.is_file():
            return path
    if bundled := bundled_studies().get(str(reference)):
        return bundled
    raise InputError(
        f"{reference}: is neither a study file nor a bundled study. {suggest(str(reference), bundled_studies())}"
    )


def load_study(reference: str | Path, *, seed: int | None = None) -> Study:
    path = find_study(reference)
    written = read_toml(path, StudyFile)
    default_name = path.resolve().parent.name if path.stem == "study" else path.stem
    changes: dict[str, Any] = {"name": written.name or default_name or "study"}
    if seed is not None:
        changes["seed"] = seed
    return read_study(written.model_copy(update=changes), path.parent, str(path))


def read_study(written: StudyFile, folder: Path, origin: str) -> Study:
    """Paths are relative to `folder`, and errors name `origin`."""
    designs = {
        name: read_design(entry, folder, f"{origin}: experiments.{name}") for name, entry in written.experiments.items()
    }
    content = {
        "name": written.name,
        "seed": written.seed,
        "note": written.note,
        "experiments": designs,
        "criteria": read_criteria(written.criteria, designs, folder, origin),
        "theories": {
            name: _anchored(one, folder, f"{origin}: theories.{name}") for name, one in written.theories.items()
        },
        "search": written.search,
        "origin": origin,
    }
    return check_table(content, Study, origin)


def _anchored(theory: Theory, folder: Path, place: str) -> Theory:
    """Make a model's path absolute. A bare name is looked up by the carrier."""
    if is_worker_name(theory.model):
        return theory
    try:
        return theory.model_copy(update={"model": find_source(theory.model, folder).location})
    except InputError as error:
        raise InputError(f"{place}.model: {error}") from None
