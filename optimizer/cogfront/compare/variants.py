"""Makes studies from a study: for a participant, a fold or a simulated data set."""

import math
import re
from collections.abc import Sequence
from typing import Any

from cogfront.criteria.criterion import Criterion
from cogfront.study.requests import stable_number
from cogfront.study.study import Study
from cogfront_adapter.toml_file import check_table

# A study for each participant by name or, for a fit to the group, one study under GROUP.
Studies = dict[str, Study]
GROUP = ""


def revised(study: Study, **changes: Any) -> Study:
    """Unlike `model_copy`, this checks the result and keeps nothing that was cached."""
    return check_table({name: getattr(study, name) for name in Study.model_fields} | changes, Study, study.origin)


def with_criteria(study: Study, criteria: Sequence[Criterion], **changes: Any) -> Study:
    """Also keeps `search.criteria` to those that can still be searched on."""
    if study.search.criteria:
        kept = [one.name for one in criteria if one.name in study.search.criteria and not one.held_out]
        changes["search"] = study.search.model_copy(update={"criteria": kept})
    return revised(study, criteria=list(criteria), **changes)


def own_seed(study: Study, *parts: object) -> int:
    return stable_number(study.seed, *parts) >> 1


def folder_name(name: str) -> str:
    """The name if it is safe on every file system, including those that ignore case. It depends on no other name."""
    if re.fullmatch("[a-z0-9][a-z0-9_-]{0,39}", name):
        return name
    return f"{'-'.join(re.findall('[A-Za-z0-9]+', name[:30])) or 'x'}.{stable_number(name) >> 24:010x}"


def cells_of(criterion: Criterion) -> list[tuple[str, int]]:
    """Each value's measure and design row."""
    return [(criterion.measures[m], row) for m, row in zip(criterion.measure_of, criterion.row_of, strict=True)]


def same_data(one: Criterion, other: Criterion) -> bool | None:
    """Whether two criteria agree wherever they score the same cell. None if they nowhere do."""
    if one.experiment != other.experiment or not set(one.measures) & set(other.measures):
        return None
    ours = dict(zip(cells_of(one), one.value, strict=True))
    pairs = [(ours[cell], value) for cell, value in zip(cells_of(other), other.value, strict=True) if cell in ours]
    return all(math.isclose(*pair) for pair in pairs) if pairs else None


def input_behind(criterion: Criterion, measure: str, study: Study) -> tuple[str, dict[object, float] | None] | None:
    """The input column that holds a measure's data, if one does, and how its values are coded if not as they are."""
    design = study.experiments[criterion.experiment]
    scored = [
        (row, value) for (own, row), value in zip(cells_of(criterion), criterion.value, strict=True) if own == measure
    ]
    names = sorted(design.inputs, key=lambda name: name != measure)
    for name in names:
        if all(design.design[name][row] == value for row, value in scored):
            return name, None
    for name in names:
        coding = {design.design[name][row]: value for row, value in scored}
        # With few rows for each value, any column would seem to code for any other.
        telling = len(set(coding.values())) > 1 and len(scored) >= 5 * len(coding)
        if (telling or name == measure) and all(coding[design.design[name][row]] == value for row, value in scored):
            return name, coding
    return None
