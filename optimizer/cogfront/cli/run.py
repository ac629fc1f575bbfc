"""`cogfront run`."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogfront.cli.broker_options import CredentialsOption, OptionalNatsOption, TlsCaOption, broker_at
from cogfront_adapter.errors import CogfrontError, InputError

if TYPE_CHECKING:
    from cogfront.aggregator.status import TheoryStatus
    from cogfront.carriers.local.carrier import Job, Watcher
    from cogfront.study.study import Study
    from cogfront_adapter.service.broker import Broker

StudyArgument = Annotated[str, typer.Argument(metavar="STUDY", help="A study file, or a bundled study's name.")]
OutOption = Annotated[
    Path | None, typer.Option(help="The folder for the results. Default: results/<the study's name>.")
]
SeedOption = Annotated[int | None, typer.Option(min=0, help="Use this seed in place of the study's.")]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Model runs at once. Default: one for each core.")
]


def run(
    study: StudyArgument,
    out: OutOption = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    nats: OptionalNatsOption = None,
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="The study's name on the service.")] = None,
    detach: Annotated[bool, typer.Option("--detach", help="Submit it, print that name and return.")] = False,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Fit a study's theories to its data. The same command resumes it."""
    from cogfront.carriers.local.carrier import Job, run_locally
    from cogfront.study.file import load_study

    if nats is None and (name or detach):
        raise InputError("--as and --detach are for a study on a service. Add --nats URL.")
    if nats is not None and workers:
        raise InputError("--workers is for a run on this machine. With --nats, give each worker --slots.")
    loaded = load_study(study, seed=seed)
    job = Job(loaded, results_folder(loaded, out))
    if nats is None:
        with showing_progress(f"The same command resumes from {job.folder}.") as watcher:
            run_locally([job], workers, watcher)
    else:
        _run_on_service(job, broker_at(nats, credentials, tls_ca), name, detach=detach)
    if not detach:
        finish(job.folder)


def _run_on_service(job: "Job", broker: "Broker", name: str | None, *, detach: bool) -> None:
    from cogfront.carriers.nats.jobs import Follower

    advice = "Once submitted, the study carries on: the same command follows it again, and `cogfront cancel` stops it."
    with showing_progress(advice) as watcher, contextlib.closing(Follower(broker, watcher)) as follower:
        submission = follower.prepare(job, name)
        follower.submit(submission)
        if detach:
            print(submission.handle)
        else:
            print(f"Submitted as {submission.handle}.", file=sys.stderr)
            follower.follow()


@contextlib.contextmanager
def showing_progress(if_interrupted: str, before_each: Callable[[], object] = lambda: None) -> Iterator["Watcher"]:
    from cogfront.cli.progress import StudyProgress

    def watch(job: "Job", theories: Sequence["TheoryStatus"], awaited: Sequence[str]) -> None:
        before_each()
        progress.show(theories, awaited)

    try:
        with StudyProgress() as progress:
            yield watch
    except KeyboardInterrupt:
        raise CogfrontError(f"interrupted. {if_interrupted}") from None


def results_folder(study: "Study", out: Path | None) -> Path:
    return out or Path("results") / "".join(c if c.isalnum() or c in "-_" else "_" for c in study.name)


def finish(folder: Path) -> None:
    """Write the results beside the record and print their gist. Fails if a theory stopped."""
    from cogfront.cli.summary import print_summary
    from cogfront.report.files import write_results

    findings = write_results(folder)
    print_summary(findings, folder)
    if stopped := [f"{theory.name} stopped: {theory.stopped}" for theory in findings.theories if theory.stopped]:
        raise CogfrontError("\n".join(stopped))
