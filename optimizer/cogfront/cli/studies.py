"""`cogfront models`, `studies`, `status`, `fetch` and `cancel`: the organiser's view of a service."""

import json
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cogfront.cli.broker_options import LOCAL_BROKER, CredentialsOption, NatsOption, TlsCaOption, broker_at
from cogfront.cli.run import finish

if TYPE_CHECKING:
    from cogfront.carriers.nats.client import Service
    from cogfront_proto.v1.service_pb2 import StudyStatus, TheoryProgress

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="A study's name, as `cogfront studies` lists it.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def models(
    nats: NatsOption = LOCAL_BROKER,
    as_json: JsonOption = False,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """List the models that workers offer to a service."""
    with _service(nats, credentials, tls_ca) as service:
        offers = service.models()
    if as_json:
        print(json.dumps([_plain(offer) for offer in offers], indent=2))
        return
    _print_table(
        ["model", "version", "workers", "slots", "tasks queued", "tasks held"],
        [[o.model, o.version, o.workers, o.slots, o.tasks_queued, o.tasks_held] for o in offers],
    )


def studies(
    nats: NatsOption = LOCAL_BROKER,
    as_json: JsonOption = False,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """List the studies on a service."""
    with _service(nats, credentials, tls_ca) as service:
        listed = service.studies()
    if as_json:
        print(json.dumps([_plain(study) for study in listed], indent=2))
        return
    _print_table(["name", "state", "theories done", "evaluations", "waiting for"], map(_study_row, listed))


def status(
    name: NameArgument,
    nats: NatsOption = LOCAL_BROKER,
    as_json: JsonOption = False,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Show how far a study on a service has got, and what it is waiting for."""
    with _service(nats, credentials, tls_ca) as service:
        (study,) = service.studies([name])
    if as_json:
        print(json.dumps(_plain(study), indent=2))
        return
    print(f"{study.handle}: {study.state}" + f": {study.problem}" * bool(study.problem))
    heading = ["theory", "model", "version", "stage", "evaluations", "time left", "tasks out", "failed runs"]
    _print_table(heading, map(_theory_row, study.theories))
    for awaited in study.awaited:
        print(f"Waiting for {awaited}.")
    for theory in study.theories:
        for reason, count in sorted(theory.failures.items(), key=lambda item: -item[1]):
            print(f"{theory.theory}: {count:,} runs failed with: {reason}")
        if theory.problem:
            print(f"{theory.theory} has stopped: {theory.problem}")


def fetch(
    name: NameArgument,
    out: Annotated[Path | None, typer.Option(help="The folder for the results. Default: results/NAME.")] = None,
    nats: NatsOption = LOCAL_BROKER,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Copy a study's record from a service, and write its results so far."""
    from cogfront.carriers.nats import folder

    out = out or Path("results") / name
    with _service(nats, credentials, tls_ca) as service:
        folder.fetch(service, name, out)
    finish(out)


def cancel(
    name: NameArgument,
    delete: Annotated[bool, typer.Option("--delete", help="Also remove its record from the service.")] = False,
    nats: NatsOption = LOCAL_BROKER,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
) -> None:
    """Stop a study on a service. Running it again resumes it."""
    with _service(nats, credentials, tls_ca) as service:
        study = service.cancel(name, delete=delete)
    print(f"{study.handle}: {'deleted' if delete else study.state}")


def _service(nats: str, credentials: Path | None, tls_ca: Path | None) -> "Service":
    from cogfront.carriers.nats.client import Service, give_up

    return Service(broker_at(nats, credentials, tls_ca), give_up)


def _study_row(study: "StudyStatus") -> list[object]:
    done = sum(theory.stage == "done" for theory in study.theories)
    evaluations = int(sum(theory.evaluations for theory in study.theories))
    return [study.handle, study.state, f"{done} of {len(study.theories)}", f"{evaluations:,}", "; ".join(study.awaited)]


def _theory_row(theory: "TheoryProgress") -> list[object]:
    evaluations = f"{int(theory.evaluations):,}" + f" of {theory.budget:,}" * bool(theory.budget)
    left = timedelta(seconds=round(min(theory.seconds_left, 1e12))) if theory.HasField("seconds_left") else ""
    counts = [theory.tasks_out, f"{theory.failed_runs:,}"]
    return [theory.theory, theory.model, theory.version, theory.stage, evaluations, left, *counts]


def _print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[str(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _plain(message: Any) -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(
        message,
        preserving_proto_field_name=True,
        always_print_fields_with_no_presence=True,
        unquote_int64_if_possible=True,
    )
