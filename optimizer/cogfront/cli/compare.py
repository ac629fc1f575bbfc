"""`cogfront recover`, `cross-validate`, `predict` and `verify`."""

import contextlib
import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogfront.cli.broker_options import CredentialsOption, OptionalNatsOption, TlsCaOption
from cogfront.cli.run import SeedOption, StudyArgument, WorkersOption
from cogfront_adapter.errors import InputError

if TYPE_CHECKING:
    from cogfront.api.carrier import Where
    from cogfront.api.study import Study

BudgetOption = Annotated[int | None, typer.Option(min=2, help="Evaluations for each theory in each fit.")]
ExportOption = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Also write figures (SVG, PDF) and tables (CSV, LaTeX) here.")
]


class Over(StrEnum):
    ROWS = "rows"
    CRITERIA = "criteria"
    EXPERIMENTS = "experiments"


def recover(
    study: StudyArgument,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the results. Default: results/NAME-recovery.")
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Data sets to simulate under each theory.")] = 20,
    theory: Annotated[list[str] | None, typer.Option(help="Simulate only this theory. May be repeated.")] = None,
    fitted: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Draw parameters from these results, not the ranges.")
    ] = None,
    n: Annotated[int | None, typer.Option("--n", min=1, help="Stands in where the data give no n.")] = None,
    noise: Annotated[float | None, typer.Option(help="Gaussian noise for data that give no sd.")] = None,
    budget: BudgetOption = None,
    seed: SeedOption = None,
    export: ExportOption = None,
    workers: WorkersOption = None,
    nats: OptionalNatsOption = None,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Simulate data under each theory, and see whether it and its parameters come back."""
    from cogfront.cli.digests import show

    where = _where(workers, nats, credentials, tls_ca)
    show(
        lambda: _load(study, seed, budget).recover(
            out, repeats=repeats, theories=theory or (), fitted=fitted, n=n, noise=noise, **where
        ),
        export,
    )


def cross_validate(
    study: StudyArgument,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the results. Default: results/NAME-cross-validation.")
    ] = None,
    over: Annotated[Over, typer.Option(help="What to leave out.")] = Over.ROWS,
    folds: Annotated[int | None, typer.Option(min=1, help="Default: 5 of rows, or else one for each.")] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Keep rows with one value here together.")] = None,
    budget: BudgetOption = None,
    seed: SeedOption = None,
    export: ExportOption = None,
    workers: WorkersOption = None,
    nats: OptionalNatsOption = None,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Score each theory on data that it was not fitted to."""
    from cogfront.cli.digests import show

    where = _where(workers, nats, credentials, tls_ca)
    show(lambda: _load(study, seed, budget).cross_validate(out, over=over.value, folds=folds, by=by, **where), export)


def predict(
    study: StudyArgument,
    theory: Annotated[str | None, typer.Option(help="Needed if the study has several.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter, like c=3 or w=[0.2,0.8].")
    ] = None,
    fitted: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Take the other parameters from these results.")
    ] = None,
    member: Annotated[int | None, typer.Option(min=1, help="Which of the theory's rows in their front.csv.")] = None,
    participant: Annotated[str | None, typer.Option(help="Whose design, if each participant is fitted.")] = None,
    runs: Annotated[int | None, typer.Option(min=1, help="Default: those of one evaluation.")] = None,
    simulate: Annotated[bool, typer.Option("--simulate", help="A trial-by-trial model acts for itself.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the predictions as .csv or .tex.")] = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    nats: OptionalNatsOption = None,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Show what a theory predicts, and how well it fits, at given parameters."""
    from cogfront.cli.digests import print_digest

    if out and out.exists() and not _holds_predictions(out):
        raise InputError(f"{out}: exists, and does not hold predictions. Name another file, or remove it.")
    where = _where(workers, nats, credentials, tls_ca)
    summary = _load(study, seed, None).predict(
        theory,
        _parameters(settings or []),
        fitted=fitted,
        member=member,
        participant=participant,
        runs=runs,
        simulate=simulate,
        **where,
    )
    if out:
        summary.digest.tables["predictions"].save(out)
        summary.digest.printed = ("scores",)
    print_digest(summary.digest, out, "--out FILE writes them all")


def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `cogfront run` wrote.")],
    study: Annotated[
        str | None, typer.Option(help="Take the models from this study, and check that its data are those recorded.")
    ] = None,
    tolerance: Annotated[float, typer.Option(help="The largest relative difference that passes.")] = 1e-6,
    workers: WorkersOption = None,
    nats: OptionalNatsOption = None,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Rerun a result's fronts with their seeds, and fail if a model no longer reproduces them."""
    from cogfront.api import study as api
    from cogfront.cli.digests import show

    show(lambda: api.verify(folder, study, tolerance=tolerance, **_where(workers, nats, credentials, tls_ca)))


def _where(workers: int | None, nats: str | None, credentials: Path | None, tls_ca: Path | None) -> "Where":
    return {"workers": workers, "nats": nats, "credentials": credentials, "tls_ca": tls_ca}


def _load(reference: str, seed: int | None, budget: int | None) -> "Study":
    from cogfront.api.study import Study

    study = Study.load(reference, seed=seed)
    return study.with_search(budget=budget, generations=None) if budget else study


def _parameters(settings: list[str]) -> dict[str, object]:
    values: dict[str, object] = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.rpartition("="))
        if not (name and equals and text) or name in values:
            raise InputError(f"--set {setting}: give each parameter once, like c=3, check=true or w=[0.2,0.8].")
        values[name] = _value(text)
    return values


def _value(text: str) -> object:
    if text.startswith("[") and text.endswith("]"):
        return [_value(part.strip()) for part in text[1:-1].split(",")]
    for read in (json.loads, float):
        with contextlib.suppress(ValueError):
            return read(text)
    return text


def _holds_predictions(path: Path) -> bool:
    """So that a slip of the hand cannot replace the study's data."""
    with path.open("rb") as file:
        return b"measure,predicted" in (start := file.read(4000)) or b"measure & predicted" in start
