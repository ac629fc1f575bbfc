"""`cogfront report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `cogfront run` writes to.")],
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also write figures (SVG, PDF) and tables (CSV, LaTeX) here.")
    ] = None,
    member: Annotated[
        list[str] | None,
        typer.Option(metavar="THEORY:N", help="Open the page at this member of a front, and export its predictions."),
    ] = None,
) -> None:
    """Write a study's report, also while it runs."""
    from cogfront.cli.summary import print_summary
    from cogfront.compare.folders import fitted_folders
    from cogfront.compare.variants import GROUP
    from cogfront.report.export import export as write_exports
    from cogfront.report.files import PAGE, write_files
    from cogfront.report.results import Results
    from cogfront_adapter.errors import InputError

    if GROUP not in fitted_folders(folder):
        if member:
            raise InputError(f"--member: is for one fit. Name a participant's folder in {folder / 'participants'}.")
        _report_group(folder, export)
        return
    results, members = Results(folder), []
    for written in member or ():
        theory, _, number = written.rpartition(":")
        if not (theory and number.isdecimal() and len(number) < 10):
            raise InputError(f"--member {written}: give a theory's name and a member's number, such as context:12.")
        members.append(results.member(theory, int(number)))
    if export:  # first, because it works even if the study's own folder cannot be written to
        typer.echo(f"Exported {len(write_exports(results, export, members))} files to {export}")
    print_summary(write_files(results, members).findings, results.verdict, folder)
    typer.echo(f"The report is {folder / PAGE}")


def _report_group(folder: Path, export: Path | None) -> None:
    from cogfront.api.outcomes import GroupResult
    from cogfront.cli.digests import show

    result = GroupResult(folder)
    show(lambda: result, export)
    result.write()
    typer.echo(f"The report is {folder / 'report.html'}")
