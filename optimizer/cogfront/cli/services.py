"""`cogfront aggregator`, `optimizer`, `worker` and `serve`."""

import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogfront.cli.broker_options import LOCAL_BROKER, CredentialsOption, NatsOption, TlsCaOption, broker_at
from cogfront_adapter.errors import CogfrontError

if TYPE_CHECKING:
    from cogfront_adapter.service.lifetime import Service


class LogFormat(StrEnum):
    json = "json"
    text = "text"


ModelArgument = Annotated[
    str, typer.Argument(metavar="MODEL", help="A bundled name, a .py file, a model .toml or grpc://host:port.")
]
SlotsOption = Annotated[
    int | None,
    typer.Option(
        min=1, max=1024, envvar="COGFRONT_SLOTS", help="Processes at work at once. Default: one for each core."
    ),
]
DrainOption = Annotated[
    float,
    typer.Option(min=0, metavar="SECONDS", envvar="COGFRONT_DRAIN", help="How long work may go on after SIGTERM."),
]
MonitorOption = Annotated[
    str | None,
    typer.Option(metavar="HOST:PORT", envvar="COGFRONT_MONITOR", help="Serve /healthz, /readyz and /metrics here."),
]
LogFormatOption = Annotated[
    LogFormat | None, typer.Option(envvar="COGFRONT_LOG_FORMAT", help="Default: text on a terminal, otherwise json.")
]


def aggregator(
    store: Annotated[Path, typer.Option(metavar="DIR", envvar="COGFRONT_STORE", help="Where the records are kept.")],
    nats: NatsOption = LOCAL_BROKER,
    patience: Annotated[
        float,
        typer.Option(
            min=0.5, metavar="SECONDS", envvar="COGFRONT_PATIENCE", help="A worker that is silent this long is dead."
        ),
    ] = 30,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
    monitor: MonitorOption = None,
    log_format: LogFormatOption = None,
) -> None:
    """Run the service that holds the studies and scores results."""
    from cogfront.carriers.nats.aggregator_service import AggregatorService

    broker = broker_at(nats, credentials, tls_ca)
    _run("aggregator", lambda: AggregatorService(broker, store, patience), monitor, log_format)


def optimizer(
    nats: NatsOption = LOCAL_BROKER,
    slots: SlotsOption = None,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
    monitor: MonitorOption = None,
    log_format: LogFormatOption = None,
) -> None:
    """Run the service that proposes genotypes."""
    from cogfront.carriers.nats.optimizer_service import OptimizerService

    broker = broker_at(nats, credentials, tls_ca)
    _run("optimizer", lambda: OptimizerService(broker, slots_or_cores(slots)), monitor, log_format)


def worker(
    model: ModelArgument,
    nats: NatsOption = LOCAL_BROKER,
    slots: SlotsOption = None,
    lab: Annotated[
        str | None, typer.Option(envvar="COGFRONT_LAB", help="Default: the credentials' lab, or local.")
    ] = None,
    drain: DrainOption = 25,
    credentials: CredentialsOption = None,
    tls_ca: TlsCaOption = None,
    monitor: MonitorOption = None,
    log_format: LogFormatOption = None,
) -> None:
    """Offer a model to the services, and do its tasks."""
    from cogfront.study.sources import find_source
    from cogfront_adapter.service.worker import Worker

    source, broker, size = find_source(model, Path.cwd()), broker_at(nats, credentials, tls_ca), slots_or_cores(slots)
    _run("worker", lambda: Worker(source, broker, slots=size, lab=lab, drain_seconds=drain), monitor, log_format)


def serve(
    model: ModelArgument,
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", envvar="COGFRONT_LISTEN", help="Port 0 takes a free one.")
    ] = "127.0.0.1:50051",
    slots: SlotsOption = None,
    drain: DrainOption = 25,
    tls_cert: Annotated[Path | None, typer.Option(envvar="COGFRONT_SERVE_CERT", help="Serve TLS with this.")] = None,
    tls_key: Annotated[Path | None, typer.Option(envvar="COGFRONT_SERVE_KEY", help="The certificate's key.")] = None,
    tls_client_ca: Annotated[
        Path | None, typer.Option(envvar="COGFRONT_SERVE_CLIENT_CA", help="Take only callers that this has signed.")
    ] = None,
    monitor: MonitorOption = None,
    log_format: LogFormatOption = None,
) -> None:
    """Serve a model as a gRPC FitnessService, for a worker to call."""
    from cogfront.study.sources import find_source
    from cogfront_adapter.grpc_tls import server_credentials
    from cogfront_adapter.service.grpc_server import GrpcServer
    from cogfront_adapter.service.lifetime import Address

    source, address, size = find_source(model, Path.cwd()), Address.parse(listen, "--listen"), slots_or_cores(slots)
    tls = server_credentials(tls_cert, tls_key, tls_client_ca) if tls_cert or tls_key or tls_client_ca else None
    _run("serve", lambda: GrpcServer(source, address, slots=size, drain_seconds=drain, tls=tls), monitor, log_format)


def slots_or_cores(slots: int | None) -> int:
    from cogfront.carriers.local.carrier import usable_cores

    return slots or usable_cores()


def _run(name: str, make: Callable[[], "Service"], monitor: str | None, log_format: LogFormat | None) -> None:
    from cogfront_adapter.service.lifetime import Address, run_service
    from cogfront_adapter.service.telemetry import start_logging, warn

    address = Address.parse(monitor, "--monitor") if monitor else None
    as_json = log_format == LogFormat.json if log_format else not sys.stderr.isatty()
    start_logging(name, as_json=as_json)
    try:
        run_service(make(), address)
    except CogfrontError as error:
        if not as_json:
            raise
        warn("failed", error=str(error))
        raise typer.Exit(error.exit_status) from None
