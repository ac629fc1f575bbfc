"""`cogfront run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogfront_adapter.errors import CogfrontError

if TYPE_CHECKING:
    from cogfront.study.study import Study

StudyArgument = Annotated[str, typer.Argument(metavar="STUDY", help="A study file, or a bundled study's name.")]
OutOption = Annotated[
    Path | None, typer.Option(help="The folder for the results. Default: results/<the study's name>.")
]
SeedOption = Annotated[int | None, typer.Option(min=0, help="Use this seed in place of the study's.")]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Model runs at once. Default: one for each core.")
]


def run(study: StudyArgument, out: OutOption = None, seed: SeedOption = None, workers: WorkersOption = None) -> None:
    """Fit a study's theories to its data. The same command resumes it."""
    from cogfront.carriers.local.carrier import Job, run_locally
    from cogfront.cli.progress import StudyProgress
    from cogfront.study.file import load_study

    loaded = load_study(study, seed=seed)
    folder = results_folder(loaded, out)
    try:
        with StudyProgress() as progress:
            run_locally([Job(loaded, folder)], workers, lambda _, theories, awaited: progress.show(theories, awaited))
    except KeyboardInterrupt:
        raise CogfrontError(f"interrupted. The same command resumes from {folder}.") from None
    finish(folder)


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
