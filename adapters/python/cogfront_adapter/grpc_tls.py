"""TLS for both ends of a gRPC connection."""

import os
import ssl
from pathlib import Path

import grpc

from cogfront_adapter.errors import InputError


def channel_credentials() -> grpc.ChannelCredentials:
    """From the environment, because a study names only an address."""
    authority, certificate, key = (
        Path(value) if (value := os.environ.get(f"COGFRONT_GRPC_{name}")) else None for name in ("CA", "CERT", "KEY")
    )
    pair = _pair(certificate, key, "COGFRONT_GRPC_CERT and COGFRONT_GRPC_KEY") if certificate or key else (None, None)
    return grpc.ssl_channel_credentials(_authority(authority), *pair)


def server_credentials(certificate: Path | None, key: Path | None, client_ca: Path | None) -> grpc.ServerCredentials:
    pair = _pair(certificate, key, "--tls-cert and --tls-key")
    return grpc.ssl_server_credentials([pair], _authority(client_ca), require_client_auth=client_ca is not None)


# gRPC would take a wrong file without a word and fail every handshake, so `ssl` reads each one first.


def _authority(path: Path | None) -> bytes | None:
    if path is None:
        return None
    try:
        ssl.create_default_context(cafile=path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read as a PEM certificate ({error.strerror}).") from None
    return path.read_bytes()


def _pair(certificate: Path | None, key: Path | None, names: str) -> tuple[bytes, bytes]:
    if not certificate or not key:
        raise InputError(f"TLS needs both {names}.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InputError(f"{names} must name a PEM certificate and its key ({error.strerror}).") from None
    return key.read_bytes(), certificate.read_bytes()
