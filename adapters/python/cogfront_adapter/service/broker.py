"""Where the broker is, and how to log in to it."""

import ssl
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr

from cogfront_adapter.errors import InputError
from cogfront_adapter.toml_file import Table, read_toml


class Credentials(Table):
    user: str
    password: SecretStr
    lab: str | None = None
    # For a broker that also asks for a client certificate. Relative to this file.
    tls_cert: str | None = None
    tls_key: str | None = None


@dataclass(frozen=True, repr=False)
class Broker:
    url: str
    credentials: Path | None = None
    tls_ca: Path | None = None

    def __repr__(self) -> str:
        return self.address

    @cached_property
    def address(self) -> str:
        """The URL without any password. Only this is ever shown."""
        try:
            parts = urlsplit(self.url if "://" in self.url else f"nats://{self.url}")
            if parts.scheme in ("nats", "tls") and parts.hostname and parts.port != 0 and parts.path in ("", "/"):
                return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        except ValueError:
            pass
        raise InputError("--nats: is not a broker's address. Write it like nats://127.0.0.1:4222 or tls://host:4222.")

    @cached_property
    def login(self) -> Credentials | None:
        if self.credentials is None:
            return None
        try:
            return read_toml(self.credentials, Credentials)
        except InputError:
            if not self.credentials.is_file():
                raise
            # The usual message quotes the file, which may hold a secret.
            raise InputError(
                f"{self.credentials}: cannot be read as credentials. Use a file that `cogfront access` wrote."
            ) from None

    def connect_options(self) -> dict[str, Any]:
        """For nats-py. Raises InputError if the address or a file is wrong."""
        options: dict[str, Any] = {"servers": self.url}
        if login := self.login:
            options |= {"user": login.user, "password": login.password.get_secret_value()}
        if self.address.startswith("tls://") or self.tls_ca or (login and login.tls_cert):
            options["tls"] = self._tls()
        return options

    def _tls(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.tls_ca)
        except OSError as error:
            raise InputError(f"{self.tls_ca}: cannot be read as a PEM certificate ({error.strerror}).") from None
        if self.credentials and self.login and self.login.tls_cert:
            folder, key = self.credentials.parent, self.login.tls_key
            try:
                context.load_cert_chain(folder / self.login.tls_cert, folder / key if key else None)
            except OSError as error:
                raise InputError(
                    f"{self.credentials}: tls_cert and tls_key must name a PEM certificate and its key "
                    f"({error.strerror})."
                ) from None
        return context
