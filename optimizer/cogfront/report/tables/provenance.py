"""The tables that say how the results came about. They hold no path of the machine that ran the study."""

import hashlib
import json

from cogfront.criteria.criterion import Criterion
from cogfront.record.record import FORMAT
from cogfront.report.csv_files import Row
from cogfront.report.findings import Findings, TheoryFindings
from cogfront.report.tables.table import Cell, Table

_DIGITS_SHOWN = 16


def searches_table(findings: Findings) -> Table:
    rows: list[Row] = [
        {
            "theory": theory.name,
            "model": theory.plan and theory.plan.model,
            "version": theory.plan and theory.plan.version,
            "free_parameters": theory.plan and theory.plan.space.free_parameters,
            "runs_each": theory.plan and theory.plan.runs,
            "evaluations": theory.standing.evaluations,
            "runs": theory.standing.runs,
            "failed": sum(theory.standing.failures.values()),
            "state": _state(theory),
        }
        for theory in findings.theories
    ]
    return Table("Models and searches", "An evaluation of a genotype takes 'runs each' runs of each experiment.", rows)


def _state(theory: TheoryFindings) -> str:
    if theory.stopped:
        return "stopped"
    return "converged" if theory.converged else "not converged" if theory.finished else "unfinished"


def failures_table(findings: Findings) -> Table:
    rows: list[Row] = [
        {"theory": theory.name, "reason": reason, "runs": count, "percent_of_runs": 100 * count / theory.standing.runs}
        for theory in findings.theories
        for reason, count in sorted(theory.standing.failures.items(), key=lambda item: -item[1])
    ]
    return Table("Failures by reason", "Over the whole search. A genotype's failed runs make its scores worse.", rows)


def settings_table(findings: Findings) -> Table:
    study = findings.study
    settings: Row = {"study": study.name, "seed": str(study.seed), "method": study.search.method}
    settings["budget"] = ", then ".join(f"{one:,}" if one else "the method's default" for one in findings.budgets)
    for key, value in study.search.model_dump(exclude={"method", "budget"}, exclude_none=True).items():
        settings[key] = ", ".join(value) if isinstance(value, list) else f"{value:g}"
    for name in dict.fromkeys(name for used in findings.software for name in used):
        settings[name] = ", then ".join(dict.fromkeys(used[name] for used in findings.software if name in used))
    settings["record format"] = str(FORMAT)
    caption = "Every run's seed follows from the study's seed, the theory's name and the experiment."
    return Table("Settings and versions", caption, [{"setting": key, "value": one} for key, one in settings.items()])


def data_table(findings: Findings) -> Table:
    study = findings.study
    entries = [
        ("experiment", name, design.rows, study.experiment_messages[name].id)
        for name, design in study.experiments.items()
    ]
    entries += [("criterion", one.name, len(one.value), _digest(one)) for one in study.criteria if one.value]
    header = ["kind", "name", "rows", "sha256"]
    cells = [
        [Cell(kind), Cell(name), Cell(f"{rows:,}", numeric=True), Cell(digest[:_DIGITS_SHOWN])]
        for kind, name, rows, digest in entries
    ]
    caption = "Hashes of each design and of each criterion's human data as they were read, whatever the file's format."
    return Table("Data", caption, [dict(zip(header, entry, strict=True)) for entry in entries], header, cells)


def _digest(criterion: Criterion) -> str:
    content = [criterion.measures, criterion.measure_of, criterion.row_of, criterion.value, criterion.sd, criterion.n]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
