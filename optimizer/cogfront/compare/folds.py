"""Cuts a study's data into folds, so that nothing held out can reach the fit."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cogfront.compare.variants import input_behind, own_seed, same_data, with_criteria
from cogfront.criteria.criterion import Criterion
from cogfront.criteria.likelihoods import has_known_error
from cogfront.report.wording import listed
from cogfront.study.study import Study
from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.toml_file import check_table

MOST_FOLDS = 1000
_USUAL_FOLDS = 5
_KINDS = ("rows", "criteria", "experiments")


class Scheme(NamedTuple):
    over: str
    folds: int | None  # default: 5 of rows; otherwise one for each group or data set
    by: str | None  # a design column whose values keep rows together


class Fold(NamedTuple):
    study: Study
    label: str  # what is left out
    held_out: dict[str, str]  # each criterion's name, and that of its held-out part
    method: str
    warnings: list[str]


class _Split(NamedTuple):
    training: set[int]  # design rows
    held_out: set[int]
    label: str


def make_folds(study: Study, scheme: Scheme) -> list[Fold]:
    """Criteria that the study itself holds out stay out of it altogether."""
    if scheme.over not in _KINDS:
        raise InputError(f"--over: cannot be {scheme.over!r}. {suggest(scheme.over, _KINDS)}")
    if scheme.by is not None and scheme.over != "rows":
        raise InputError("--by groups rows. Remove it, or use --over rows.")
    study = with_criteria(study, [criterion for criterion in study.criteria if not criterion.held_out])
    fits = [criterion for criterion in study.criteria if not criterion.counts_parameters]
    return list(_over_rows(study, fits, scheme) if scheme.over == "rows" else _over_sets(study, fits, scheme))


def fits_its_variance(criterion: Criterion) -> bool:
    return criterion.fit == "gaussian" and not has_known_error(criterion.human)


def _count(asked: int | None, usual: int, possible: int, what: str, least: int) -> int:
    if possible < least:
        raise InputError(f"there are too few {what} to leave any out. Cross-validate over something else.")
    count, most = min(usual, possible) if asked is None else asked, min(possible, MOST_FOLDS)
    if not least <= count <= most:
        raise InputError(f"--folds: must be from {least} to {most} for these {what}, not {count}.")
    return count


def _over_rows(study: Study, fits: Sequence[Criterion], scheme: Scheme) -> Iterator[Fold]:
    groups = {name: _row_groups(study, name, fits, scheme.by) for name in sorted({one.experiment for one in fits})}
    in_order = [name for name in groups if study.experiments[name].inputs]
    possible = min(len(own) - (name in in_order) for name, own in groups.items())
    what = "rows" if scheme.by is None else f"values of {scheme.by!r}"
    count = _count(scheme.folds, _USUAL_FOLDS if scheme.by is None else possible, possible, what, 1 if in_order else 2)
    splits = {name: _splits(study, name, own, count, named=scheme.by is not None) for name, own in groups.items()}
    method = f"The {what} were dealt into {count} folds."
    if in_order:
        method = (
            f"In {listed(in_order)}, later trials disclose earlier ones, so the {what} were cut into {count + 1} "
            "stretches in order. Each but the first was predicted from a fit to those before it."
        ) + f" Elsewhere they were dealt into {count} folds." * (len(in_order) < len(groups))
    for number in range(count):
        criteria, held_out = [one for one in study.criteria if one.counts_parameters], {}
        for one in fits:
            split = splits[one.experiment][number]
            if not (training := _part(one, split.training, number)):
                raise InputError(
                    f"criteria.{one.name}: fold {number + 1} leaves it no data to be fitted to. "
                    "Use --over criteria, or hold the criterion out in the study."
                )
            name = f"{one.name[:80]} (held out)"
            fit = "sse" if fits_its_variance(one) else one.fit
            criteria.append(training)
            if rest := _part(one, split.held_out, number, name=name, held_out=True, fit=fit):
                criteria.append(rest)
                held_out[one.name] = name
        label = "; ".join(dict.fromkeys(own[number].label for own in splits.values()))
        yield Fold(with_criteria(study, criteria), label, held_out, method, [])


def _row_groups(study: Study, experiment: str, fits: Sequence[Criterion], by: str | None) -> dict[object, list[int]]:
    """The rows that have data, in the design's order."""
    design = study.experiments[experiment].design
    if by is not None and by not in design:
        raise InputError(f"--by: the design of {experiment!r} has no column {by!r}. {suggest(by, design)}")
    groups: dict[object, list[int]] = {}
    for row in sorted({row for one in fits if one.experiment == experiment for row in one.row_of}):
        groups.setdefault(row if by is None else design[by][row], []).append(row)
    return groups


def _splits(study: Study, experiment: str, groups: dict[object, list[int]], count: int, *, named: bool) -> list[_Split]:
    keys, in_order = list(groups), bool(study.experiments[experiment].inputs)
    every = {row for rows in groups.values() for row in rows}
    if in_order:
        parts = np.array_split(np.arange(len(keys)), count + 1)[1:]
    else:
        parts = _dealt(study, len(keys), count, experiment)
    splits = []
    for part in parts:
        held_out = {row for index in part for row in groups[keys[index]]}
        # A prediction may use the inputs of all earlier rows, so no row after a held-out one can be fitted.
        training = every & set(range(min(held_out))) if in_order else every - held_out
        label = listed([str(keys[index]) for index in part]) if named else f"{len(held_out)} rows"
        splits.append(_Split(training, held_out, label))
    return splits


def _dealt(study: Study, items: int, count: int, purpose: str) -> list[np.ndarray]:
    order = np.random.default_rng(own_seed(study, "folds", purpose)).permutation(items)
    return sorted((np.sort(order[start::count]) for start in range(count)), key=min)


def _part(criterion: Criterion, rows: Collection[int], fold: int, **changes: object) -> Criterion | None:
    if not (cells := [cell for cell, row in enumerate(criterion.row_of) if row in rows]):
        return None
    content = criterion.model_dump()
    for key in ("measure_of", "row_of", "value", "sd", "n"):
        content[key] = content[key] and [content[key][cell] for cell in cells]
    try:
        return check_table(content | changes, Criterion, f"criteria.{criterion.name}, in fold {fold + 1}")
    except InputError as error:
        raise InputError(f"{error} Or use fewer folds.") from None


def _over_sets(study: Study, fits: Sequence[Criterion], scheme: Scheme) -> Iterator[Fold]:
    sets: list[list[Criterion]] = []
    for one in fits:
        # Two fits to the same numbers must leave together.
        joined = [
            own
            for own in sets
            if any(
                one.experiment == other.experiment if scheme.over == "experiments" else same_data(one, other)
                for other in own
            )
        ]
        sets = [*(own for own in sets if own not in joined), [*(other for own in joined for other in own), one]]
    what = "experiments" if scheme.over == "experiments" else "data sets"
    count = _count(scheme.folds, len(sets), len(sets), what, 2)
    for part in _dealt(study, len(sets), count, what):
        out = {one.name: one for index in part for one in sets[index]}
        kept = [one for one in fits if one.name not in out]
        for one in out.values():
            _refuse_leaks(study, one, kept)
        criteria = [one.model_copy(update={"held_out": one.name in out}) for one in study.criteria]
        label = listed(sorted({one.experiment for one in out.values()}) if what == "experiments" else list(out))
        warnings = [
            f"With {label} held out, nothing is fitted to {measure!r}, so a parameter for it alone is arbitrary."
            for measure in sorted(
                {m for one in out.values() for m in one.measures} - {m for one in kept for m in one.measures}
            )
        ]
        method = f"The {len(sets)} {what} were dealt into {count} folds."
        yield Fold(with_criteria(study, criteria), label, {name: name for name in out}, method, warnings)


def _refuse_leaks(study: Study, held_out: Criterion, kept: Sequence[Criterion]) -> None:
    if fits_its_variance(held_out):
        raise InputError(
            f"criteria.{held_out.name}: its Gaussian likelihood would fit a variance to the held-out data. "
            'Give the data an `sd`, or use fit = "sse" or --over rows.'
        )
    if any(one.experiment == held_out.experiment for one in kept):
        for measure in held_out.measures:
            if behind := input_behind(held_out, measure, study):
                raise InputError(
                    f"criteria.{held_out.name}: cannot be held out, because models get its data as the input "
                    f"{behind[0]!r} while they are fitted. Use --over rows or --over experiments."
                )
