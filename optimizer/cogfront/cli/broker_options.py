"""The options that say where the broker is and how to log in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from cogfront_adapter.service.broker import Broker

LOCAL_BROKER = "nats://127.0.0.1:4222"

NatsOption = Annotated[str, typer.Option("--nats", metavar="URL", envvar="COGFRONT_NATS", help="The broker.")]
# No variable: human data leave this machine only when the command itself says so.
OptionalNatsOption = Annotated[
    str | None, typer.Option("--nats", metavar="URL", help="Run on the services at this broker, not here.")
]
CredentialsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", envvar="COGFRONT_CREDENTIALS", help="A file from `cogfront access`.")
]
TlsCaOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", envvar="COGFRONT_TLS_CA", help="Insist on TLS, with a certificate that this signed."),
]


def broker_at(url: str, credentials: Path | None, tls_ca: Path | None) -> "Broker":
    from cogfront_adapter.service.broker import Broker

    broker = Broker(url, credentials, tls_ca)
    broker.connect_options()
    return broker
