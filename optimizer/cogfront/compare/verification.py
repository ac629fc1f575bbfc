"""Reruns recorded fronts, to see whether their models still give them: Lane & Gobet's canonical results."""

import csv
import io
from collections import defaultdict
from pathlib import Path

import numpy as np

from cogfront.compare.asking import TheoryModel
from cogfront.compare.digest import Digest
from cogfront.compare.folders import fitted_folders
from cogfront.compare.group import summarise_group
from cogfront.compare.rerun import FrontRerun, Rerun
from cogfront.compare.runner import Runner
from cogfront.compare.variants import GROUP, Studies, revised
from cogfront.compare.winner import Fitted
from cogfront.criteria.criterion import Criterion
from cogfront.report.csv_files import Row, csv_text, front_table
from cogfront.report.files import FRONT
from cogfront.report.findings import TheoryFindings
from cogfront.report.tables.table import Table
from cogfront.study.changes import first_difference
from cogfront.study.study import Study
from cogfront_adapter.errors import CogfrontError, InputError
from cogfront_adapter.text_file import read_text

_MOST_SHOWN = 12


class NotReproduced(CogfrontError):
    def __init__(self, differences: list[str]) -> None:
        lines = [*differences[:_MOST_SHOWN], f"and {len(differences) - _MOST_SHOWN} more"][: len(differences)]
        super().__init__("the results are not reproduced.\n" + "\n".join(f"  {line}" for line in lines))
        self.differences = differences


def verify(runner: Runner, folder: Path, studies: Studies | None, tolerance: float) -> Digest:
    fits = {participant: Fitted(own) for participant, own in fitted_folders(folder).items()}
    if not all(fit.findings.finished for fit in fits.values()):
        raise InputError(f"{folder}: the study has not finished. Run it to the end first.")
    differences, cases = _front_file_differences(folder, fits), []
    if studies is not None and (odd := fits.keys() ^ studies.keys()):
        what = (
            "only one of them fits each participant" if GROUP in odd else f"only one has the participant {min(odd)!r}"
        )
        raise NotReproduced([f"the study is not the one recorded in {folder}: {what}."])
    for participant, fit in fits.items():
        whose, study = f"participant {participant}: " * (participant != GROUP), fit.findings.study
        if studies is not None:
            if changed := _change(study, studies[participant]):
                differences.append(f"{whose}{changed} of {studies[participant].origin} is not as recorded.")
                continue
            study = revised(study, theories=studies[participant].theories, origin=studies[participant].origin)
        # Whichever version is at hand is the one on trial.
        unpinned = {name: theory.model_copy(update={"version": None}) for name, theory in study.theories.items()}
        cases += [(whose, fit, revised(study, theories=unpinned), theory) for theory in fit.findings.scored]
    if not cases and not differences:
        raise InputError(f"{folder}: no theory has a front to verify.")

    def rerun(case: tuple[str, Fitted, Study, TheoryFindings]) -> Rerun:
        whose, fit, study, theory = case
        try:
            found = FrontRerun(TheoryModel(runner, study, theory.name), fit, theory, tolerance).rerun()
        except InputError as error:
            raise InputError(
                f"{error}" + " If the study has moved, name it with --study." * (studies is None)
            ) from None
        return found._replace(differences=[whose + line for line in found.differences])

    reruns = runner.map(rerun, cases)
    if differences := differences + [line for one in reruns for line in one.differences]:
        raise NotReproduced(differences)
    return _digest(next(iter(fits.values())), reruns, tolerance)


def _change(recorded: Study, study: Study) -> str | None:
    """The seed may have come from --seed, and neither the search nor a time-out bears on what a genotype scores."""
    if recorded.search.penalty != study.search.penalty:
        return "search.penalty"
    olds = {one.name: one for one in recorded.criteria}
    criteria = [olds[new.name] if _nearly_equal(olds.get(new.name), new) else new for new in study.criteria]
    theories = {
        name: one.model_copy(update={"timeout": recorded.theories.get(name, one).timeout})
        for name, one in study.theories.items()
    }
    changes = {"seed": recorded.seed, "search": recorded.search, "criteria": criteria, "theories": theories}
    return first_difference(recorded, study.model_copy(update=changes), recorded.theories)


def _nearly_equal(old: Criterion | None, new: Criterion) -> bool:
    """Another machine may round the data's means in another way."""
    numbers = {"value", "sd"}
    if old is None or old.model_dump(exclude=numbers) != new.model_dump(exclude=numbers):
        return False
    return np.allclose(old.human[:2], new.human[:2], rtol=1e-12, atol=0, equal_nan=True)


def _front_file_differences(folder: Path, fits: dict[str, Fitted]) -> list[str]:
    if not (path := folder / FRONT).is_file():
        return []
    if GROUP in fits:
        expected = csv_text(*front_table(fits[GROUP].findings))
    else:
        expected = summarise_group(fits, len(fits)).tables.get("front", Table("", "", [])).csv()
    ours, theirs = (list(filter(None, csv.reader(io.StringIO(text)))) for text in (expected, read_text(path, 1 << 30)))
    if ours == theirs:
        return []
    row = next(
        (n for n, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]),
        min(map(len, (ours, theirs))),
    )
    return [f"{path} differs from the record in row {row + 1}. `cogfront report` writes it again."]


def _digest(first: Fitted, reruns: list[Rerun], tolerance: float) -> Digest:
    groups = defaultdict(list)
    for one in reruns:
        groups[one.theory, one.versions].append(one)
    rows: list[Row] = [
        {"theory": theory, "recorded_version": versions[0], "version_now": versions[1]}
        | {"members": sum(one.members for one in own), "runs": sum(one.runs for one in own)}
        | {"largest_difference": float(max(one.gap for one in own))}
        for (theory, versions), own in groups.items()
    ]
    caption = "A difference is relative to the measure's largest prediction, or to the score if that is above 1."
    return Digest(
        title=f"Verification of {first.findings.study.name}",
        headline=f"Reproduced: all {sum(one.members for one in reruns):,} front members, to within {tolerance:g}.",
        tables={"verification": Table("Reruns", caption, rows)},
        printed=("verification",),
        notices=[first.findings.study.note],
        method=[
            f"The model of {theory} is a new version, {now}, and still gives the results of {recorded}."
            for theory, (recorded, now) in groups
            if now != recorded
        ],
    )
