"""`cogfront validate`."""

from pathlib import Path
from typing import Annotated

import typer

from cogfront.cli.broker_options import CredentialsOption, OptionalNatsOption, TlsCaOption
from cogfront.cli.compare import ExportOption
from cogfront.cli.run import SeedOption, StudyArgument, WorkersOption


def validate(
    study: StudyArgument,
    settings: Annotated[Path, typer.Argument(help="A table with a column for each parameter, or a front.csv.")],
    theory: Annotated[str | None, typer.Option(help="Needed if the study has several.")] = None,
    sets: Annotated[int, typer.Option(min=1, help="Sets of runs with no failure to average over.")] = 10,
    cap: Annotated[int, typer.Option(min=1, help="The most sets to try for one setting.")] = 200,
    seed: SeedOption = None,
    export: ExportOption = None,
    workers: WorkersOption = None,
    nats: OptionalNatsOption = None,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Tor & Ritter's validation table: each setting's mean fit, tries needed and worst measure."""
    from cogfront.api.carrier import Where
    from cogfront.api.study import Study
    from cogfront.cli.digests import show

    where: Where = {"workers": workers, "nats": nats, "credentials": credentials, "tls_ca": tls_ca}
    show(lambda: Study.load(study, seed=seed).validate(settings, theory, sets=sets, cap=cap, **where), export)
