"""`cogfront replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogfront_adapter.errors import InputError, suggest

if TYPE_CHECKING:
    from cogfront.aggregator.round import Work
    from cogfront.check.replay import FailedRun, Place
    from cogfront.record.record import Record
    from cogfront_adapter.slot import Slot, Source

_MOST_CELLS_SHOWN = 60


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `cogfront run` wrote.")],
    theory: Annotated[str | None, typer.Option(help="Look only at this theory.")] = None,
    failure: Annotated[int | None, typer.Option(min=1, help="Rerun this one of the listed failures.")] = None,
    member: Annotated[int | None, typer.Option(min=1, help="Rerun this one of the theory's rows in front.csv.")] = None,
    evaluation: Annotated[int | None, typer.Option(min=1, help="Rerun the theory's Nth genotype.")] = None,
    model: Annotated[str | None, typer.Option(help="Where the model is now, if not where the study had it.")] = None,
) -> None:
    """Rerun one recorded evaluation with the model's output showing.

    By default it reruns the first failed run or, if none failed, the first member of the front.
    """
    from cogfront.check.probe import show_genotype
    from cogfront.record.record import Record
    from cogfront.study.sources import find_source
    from cogfront_adapter.slot import Slots
    from cogfront_proto.v1.fitness_pb2 import DescribeRequest

    if sum(map(bool, (failure, member, evaluation))) > 1:
        raise InputError("give only one of --failure, --member and --evaluation.")
    with Record(folder) as record:
        place, failed = _choose(record, theory, failure, member, evaluation)
        batch = place.load(record)
        reference = model or record.study.theories[place.theory].model
    try:
        source = find_source(reference, Path())
    except InputError as error:
        raise InputError(f"{error} Say where the model is with --model.") from None

    print(f"Replaying {place.theory} ({reference})")
    print(f"with {show_genotype(batch.plan.space, batch.genotypes[place.row], '') or 'no parameters'}", flush=True)
    slots = Slots(_echo)
    try:
        if (version := slots.describe(source, DescribeRequest()).version) != batch.plan.version:
            print(f"The model has changed: version {batch.plan.version} was recorded, and this is {version}.")
        for work in batch.works:
            if not failed:
                _show(slots, source, work, place.row, range(batch.message.runs))
            elif work.asked.experiment == failed.experiment:
                _show(slots, source, work, place.row, range(failed.run, failed.run + 1))
    finally:
        slots.close()


def _choose(
    record: "Record", name: str | None, failure: int | None, member: int | None, evaluation: int | None
) -> tuple["Place", "FailedRun | None"]:
    from cogfront.check.replay import failed_runs, nth_evaluation, nth_member
    from cogfront.report.findings import read_findings

    theories = [theory for theory in read_findings(record).theories if name in (None, theory.name)]
    if not theories:
        raise InputError(f"--theory: the study has no theory {name!r}. {suggest(str(name), record.study.theories)}")
    if member or evaluation:
        if len(theories) > 1:
            raise InputError(f"say which theory with --theory: {', '.join(record.study.theories)}.")
        return nth_evaluation(record, theories[0], evaluation) if evaluation else nth_member(
            theories[0], member or 1
        ), None
    failures = failed_runs(record, theories)
    for number, one in enumerate(failures, 1):
        print(f"--failure {number}: {one.place.theory} on {one.experiment}: {one.reason.partition(chr(10))[0]}")
    if failure and failure > len(failures):
        raise InputError(f"--failure {failure}: the record holds {len(failures)} kinds of failure.")
    if failures:
        chosen = failures[(failure or 1) - 1]
        return chosen.place, chosen
    if scored := [theory for theory in theories if len(theory.front)]:
        print("No run failed.")
        return nth_member(scored[0], 1), None
    stopped = "".join(f"\n{theory.name} stopped: {theory.stopped}" for theory in theories if theory.stopped)
    raise InputError(f"{record.folder}: holds no run to replay. Try `cogfront check` on the model.{stopped}")


def _show(slot: "Slot", source: "Source", work: "Work", row: int, runs: range) -> None:
    import numpy as np

    from cogfront.check.replay import rerun
    from cogfront_adapter.summary import summarise

    values = []
    for run, (seed, cells, failure) in zip(runs, rerun(slot, source, work, row, runs), strict=True):
        values.append(cells)
        failed_before = not work.answers.completed[row, run]
        title = f"{work.asked.experiment}, run {run}, seed {seed}:"
        if failure:
            print(f"{title} failed {'again' if failed_before else 'only now'}: {failure.reason}\n{failure.log}".strip())
        elif failed_before:
            print(f"{title} failed in the study, but completed now")
        sys.stdout.flush()
    mean = summarise(np.array([values])).mean[0]
    if np.isnan(mean).all():
        return
    experiment = work.batch.study.experiments[work.asked.experiment]
    print(f"{work.asked.experiment}: the predictions of {len(runs)} run{'s' * (len(runs) > 1)}")
    for cell, value in zip(work.asked.kept[:_MOST_CELLS_SHOWN].tolist(), mean.tolist(), strict=False):
        measure, index = divmod(cell, experiment.rows)
        label = " ".join(str(experiment.design[column][index]) for column in experiment.key)
        print(f"  {work.asked.measures[measure]}  {label}  {'no value' if np.isnan(value) else f'{value:.6g}'}")
    if len(mean) > _MOST_CELLS_SHOWN:
        print(f"  and {len(mean) - _MOST_CELLS_SHOWN} more")
    if work.answers.completed[row].any() and len(runs) == work.answers.completed.shape[1]:
        same = np.allclose(mean, work.answers.summary.mean[row], rtol=1e-9, atol=1e-12, equal_nan=True)
        print("They match the record." if same else "They differ from the record.")


def _echo(output: bytes) -> None:
    sys.stderr.buffer.write(output)
    sys.stderr.buffer.flush()
