"""`cogfront access`."""

from pathlib import Path
from typing import Annotated

import typer

from cogfront_adapter.errors import InputError

app = typer.Typer(help="Make and revoke credentials for the services and the labs.", no_args_is_help=True)

FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of the broker's configuration.")]
LabArgument = Annotated[str, typer.Argument(metavar="LAB", help="The lab's name.")]
_RELOAD = "To put this into effect, restart nats-server or send it SIGHUP"


@app.command()
def init(
    folder: FolderArgument,
    listen: Annotated[str, typer.Option(metavar="HOST:PORT", help="Where the broker listens.")] = "127.0.0.1:4222",
    tls_cert: Annotated[Path | None, typer.Option(help="The broker's certificate, as it will find it.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="The certificate's key, likewise.")] = None,
    store_dir: Annotated[Path | None, typer.Option(help="The broker's own folder. Default: DIR/jetstream.")] = None,
    no_tls: Annotated[bool, typer.Option("--no-tls", help="Listen beyond loopback without TLS.")] = False,
) -> None:
    """Write a broker's configuration, with credentials for the services, the organiser and the lab `local`."""
    from cogfront.carriers.nats import access
    from cogfront_adapter.service.lifetime import Address

    address = Address.parse(listen, "--listen")
    if bool(tls_cert) != bool(tls_key):
        raise InputError("TLS needs both --tls-cert and --tls-key.")
    if not (tls_cert or no_tls or address.host in ("127.0.0.1", "::1", "localhost")):
        raise InputError(
            f"--listen: passwords and human data would cross the network to {address} in the clear. Give --tls-cert "
            "and --tls-key, or --no-tls if the network is private."
        )
    access.initialise(folder, str(address), (tls_cert, tls_key) if tls_cert and tls_key else None, store_dir)
    print(f"Start the broker with: nats-server -c {folder / access.SERVER_FILE}")


@app.command()
def add(folder: FolderArgument, lab: LabArgument) -> None:
    """Make a lab's credentials."""
    from cogfront.carriers.nats.access import add_lab

    print(f"Give {add_lab(folder, lab)} to the lab. {_RELOAD} (twice, for version 2.9).")


@app.command()
def revoke(folder: FolderArgument, lab: LabArgument) -> None:
    """Revoke a lab's credentials."""
    from cogfront.carriers.nats.access import revoke_lab

    revoke_lab(folder, lab)
    print(f"The lab {lab!r} is revoked. {_RELOAD}.")
