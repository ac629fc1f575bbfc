"""Reads criteria's human data and matches them to the designs."""

from pathlib import Path

from cogfront.criteria.criterion import PARAMETER_COUNT, Criterion
from cogfront.study.designs import read_columns
from cogfront.study.study import Design
from cogfront_adapter.toml_file import Table, check_table


class CriterionEntry(Table):
    experiment: str | None = None
    measure: str = ""
    data: str = ""
    column: str | None = None
    fit: str = "sse"
    held_out: bool = False


def read_criteria(
    entries: dict[str, CriterionEntry], designs: dict[str, Design], folder: Path, origin: str
) -> list[Criterion]:
    criteria = []
    for name, entry in entries.items():
        content: dict[str, object] = {"name": name, "fit": entry.fit, "held_out": entry.held_out}
        if entry.fit != PARAMETER_COUNT:
            experiment = entry.experiment or next(iter(designs))
            design, data = designs[experiment], read_columns(folder / entry.data)
            rows = {key: row for row, key in enumerate(zip(*(design.design[k] for k in design.key), strict=True))}
            pairs = zip(
                zip(*(data[k] for k in design.key), strict=True), data[entry.column or entry.measure], strict=True
            )
            cells = sorted((rows[key], value) for key, value in pairs if value is not None)
            content |= {
                "experiment": experiment,
                "measures": [entry.measure],
                "measure_of": [0] * len(cells),
                "row_of": [row for row, _ in cells],
                "value": [value for _, value in cells],
            }
        criteria.append(check_table(content, Criterion, f"{origin}: criteria.{name}"))
    return criteria
