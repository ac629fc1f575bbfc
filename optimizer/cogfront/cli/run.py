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
    from cogfront.api.carrier import Where
    from cogfront.api.outcomes import GroupResult, Result
    from cogfront.api.study import Study
    from cogfront.carriers.local.carrier import Job, Watcher
    from cogfront.study.study import Study as LoadedStudy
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
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how many runs and hours it will take.")] = False,
    nats: OptionalNatsOption = None,
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="The study's name on the service.")] = None,
    detach: Annotated[bool, typer.Option("--detach", help="Submit it, print that name and return.")] = False,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Fit a study's theories to its data. The same command resumes it."""
    from cogfront.api.study import Study
    from cogfront.carriers.local.carrier import Job
    from cogfront.cli.digests import show
    from cogfront.compare.folders import refuse_other_kind
    from cogfront.compare.variants import GROUP

    if nats is None and (name or detach):
        raise InputError("--as and --detach are for a study on a service. Add --nats URL.")
    if nats is not None and workers:
        raise InputError("--workers is for a run on this machine. With --nats, give each worker --slots.")
    loaded = Study.load(study, seed=seed)
    folder = results_folder(loaded, out)
    where: Where = {"workers": workers, "nats": nats, "credentials": credentials, "tls_ca": tls_ca}
    if dry_run:
        show(lambda: loaded.estimate(**where))
    elif nats is not None and not loaded.participants:
        refuse_other_kind(folder, "one fit")
        _run_on_service(Job(loaded.fits[GROUP], folder), broker_at(nats, credentials, tls_ca), name, detach=detach)
        if not detach:
            finish(folder)
    elif name or detach:
        raise InputError("--as and --detach are for one fit, but this study has one for each participant. Remove them.")
    else:

        def fit() -> "Result | GroupResult":
            with showing_progress(f"The same command resumes from {folder}.") as watcher:
                where["progress"] = bool(loaded.participants) or watcher
                return loaded.run(folder, **where)

        show(fit)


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


def results_folder(study: "Study | LoadedStudy", out: Path | None) -> Path:
    from cogfront.api.study import default_folder

    return out or default_folder(study.name)


def finish(folder: Path) -> None:
    """Write the results beside the record and print their gist. Fails if a theory stopped."""
    from cogfront.api.outcomes import conclude
    from cogfront.cli.digests import show

    show(lambda: conclude(folder))
