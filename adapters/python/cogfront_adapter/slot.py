"""One place where a model runs, whatever its language, and where a model comes from."""

from dataclasses import dataclass
from typing import Literal, Protocol

from cogfront_adapter.processes import Echo
from cogfront_proto.v1 import fitness_pb2 as pb


@dataclass(frozen=True)
class Source:
    """A model that this machine can start or dial."""

    kind: Literal["module", "python", "function", "command", "grpc"]
    location: str  # a module's name, the absolute path of a .py or .toml file, a URL, or a `HeldFunction`'s reference

    @property
    def host(self) -> str:
        """Models with one host can share a process. Only modules do: users' files could disturb each other."""
        return "module" if self.kind == "module" else self.location


class Slot(Protocol):
    """The two calls of `FitnessService`, one at a time. They raise Lost, Broken, Refused or Unreachable."""

    def describe(self, source: Source, request: pb.DescribeRequest) -> pb.DescribeResponse: ...

    def evaluate(self, source: Source, request: pb.EvaluateRequest) -> pb.EvaluateResponse: ...

    def close(self) -> None:
        """End the model's processes. Another thread may call this to interrupt a call."""


class Slots:
    """One worker's slots: one for each host, opened when first needed. `echo` receives the models' output."""

    def __init__(self, echo: Echo | None = None) -> None:
        self._echo = echo
        self._open: dict[str, Slot] = {}

    def describe(self, source: Source, request: pb.DescribeRequest) -> pb.DescribeResponse:
        return self._slot(source).describe(source, request)

    def evaluate(self, source: Source, request: pb.EvaluateRequest) -> pb.EvaluateResponse:
        return self._slot(source).evaluate(source, request)

    def close(self) -> None:
        for slot in list(self._open.values()):
            slot.close()

    def _slot(self, source: Source) -> Slot:
        if source.host not in self._open:
            self._open[source.host] = self._new_slot(source)
        return self._open[source.host]

    def _new_slot(self, source: Source) -> Slot:
        if source.kind == "grpc":
            from cogfront_adapter.grpc_slot import GrpcSlot

            return GrpcSlot(source.location)
        if source.kind == "command":
            from cogfront_adapter.command.slot import CommandSlot

            return CommandSlot(self._echo)
        from cogfront_adapter.python_slot import PythonSlot

        return PythonSlot(self._echo)
