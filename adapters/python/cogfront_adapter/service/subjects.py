"""The names that service.proto sets out."""

from typing import NamedTuple, Self

from cogfront_adapter.names import check_plain

DEFAULT_LAB = "local"
CONTROL = "cogfront.control"
OPTIMIZERS = "cogfront.optimizer.>"
ANY_OPTIMIZER = "cogfront.optimizer.any"
INBOX = "_INBOX."


class ModelName(NamedTuple):
    lab: str
    model: str

    @classmethod
    def parse(cls, reference: str) -> Self:
        """Raises ValueError unless it is `model` or `lab/model`."""
        lab, slash, model = reference.rpartition("/")
        return cls(check_plain(lab if slash else DEFAULT_LAB, "lab's name"), check_plain(model, "model's name"))

    def __str__(self) -> str:
        return self.model if self.lab == DEFAULT_LAB else f"{self.lab}/{self.model}"


def from_workers(lab: str, model: str) -> str:
    return f"cogfront.lab.{lab}.{model}"


def tasks(lab: str, model: str, queue: str) -> str:
    return f"cogfront.task.{lab}.{model}.{queue}"


def stream(lab: str) -> str:
    return f"cogfront-{lab}"


def pull(lab: str, consumer: str) -> str:
    return f"$JS.API.CONSUMER.MSG.NEXT.{stream(lab)}.{consumer}"


def acknowledgements(lab: str) -> list[str]:
    """Newer brokers can put the domain ("_" for none) and a hash of the account before the stream."""
    return [f"$JS.ACK.{stream(lab)}.>", f"$JS.ACK._.*.{stream(lab)}.>"]


def optimizer(identity: str) -> str:
    return f"cogfront.optimizer.id.{identity}"
