"""The keywords that say where work is done."""

from pathlib import Path
from typing import TypedDict

from cogfront.carriers.local.carrier import Watcher
from cogfront.compare.runner import LocalRunner, Runner
from cogfront_adapter.errors import InputError, suggest


class Where(TypedDict, total=False):
    workers: int | None  # model runs at once on this machine; default: one for each core
    nats: str | None  # a broker's URL, to use its services in place of this machine
    credentials: str | Path | None
    tls_ca: str | Path | None
    progress: bool | Watcher


def open_runner(where: Where) -> Runner:
    for key in where.keys() - Where.__annotations__.keys():
        raise TypeError(f"unknown keyword {key!r}. {suggest(key, Where.__annotations__)}")
    workers, url, progress = where.get("workers"), where.get("nats"), where.get("progress", True)
    if url is None:
        if workers is not None and not (isinstance(workers, int) and 1 <= workers <= 1024):
            raise InputError(f"workers: must be a whole number from 1 to 1024, not {workers!r}.")
        return LocalRunner(workers, progress)
    if workers:
        raise InputError("--workers is for a run on this machine. With --nats, give each worker --slots.")
    from cogfront.compare.nats_runner import NatsRunner
    from cogfront_adapter.service.broker import Broker

    broker = Broker(url, *(Path(path) if path else None for path in (where.get("credentials"), where.get("tls_ca"))))
    broker.connect_options()
    return NatsRunner(broker, progress)
