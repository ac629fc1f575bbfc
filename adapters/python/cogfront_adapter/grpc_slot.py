"""Calls a model that is served as a gRPC `FitnessService`."""

from collections.abc import Callable
from typing import TypeVar

import grpc

from cogfront_adapter.errors import Broken, Busy, Lost, Refused, Unreachable
from cogfront_adapter.grpc_options import BUSY, CLIENT_OPTIONS, WENT_AWAY
from cogfront_adapter.grpc_tls import channel_credentials
from cogfront_adapter.slot import Source
from cogfront_proto.v1 import fitness_pb2 as pb
from cogfront_proto.v1.fitness_pb2_grpc import FitnessServiceStub

Response = TypeVar("Response")

_CONNECT_SECONDS = 2
_DESCRIBE_SECONDS = 360
# A service that times its own runs should get to say which one hung.
_GRACE_SECONDS = 10
_LONGEST_DEADLINE_SECONDS = 1e8
# What gRPC says of a call on a channel whose service has gone since the last one.
_NEVER_SENT = "failed to connect to all addresses"


class GrpcSlot:
    def __init__(self, url: str) -> None:
        self._url = url
        scheme, _, address = url.partition("://")
        if scheme == "grpcs":
            self._channel = grpc.secure_channel(address, channel_credentials(), CLIENT_OPTIONS)
        else:
            self._channel = grpc.insecure_channel(address, CLIENT_OPTIONS)
        stub = FitnessServiceStub(self._channel)
        self._describe: Callable[..., pb.DescribeResponse] = stub.Describe
        self._evaluate: Callable[..., pb.EvaluateResponse] = stub.Evaluate
        # The empty bytes are a health request for the whole server.
        self._health: Callable[..., bytes] = self._channel.unary_unary("/grpc.health.v1.Health/Check")
        self._connected = False

    def describe(self, source: Source, request: pb.DescribeRequest) -> pb.DescribeResponse:
        return self._call(self._describe, request, _DESCRIBE_SECONDS)

    def evaluate(self, source: Source, request: pb.EvaluateRequest) -> pb.EvaluateResponse:
        seconds = request.timeout_seconds * request.genotypes * request.runs
        deadline = min(seconds + _GRACE_SECONDS, _LONGEST_DEADLINE_SECONDS) if seconds else None
        return self._call(self._evaluate, request, deadline)

    def close(self) -> None:
        self._channel.close()

    def _call(self, method: Callable[..., Response], request: object, seconds: float | None) -> Response:
        self._connect()
        try:
            return method(request, timeout=seconds)
        except grpc.RpcError as error:
            self._connected = False
            reason, _, log = (error.details() or error.code().name).partition("\n")
            match error.code():
                case grpc.StatusCode.INVALID_ARGUMENT:
                    raise Refused(reason, log) from None
                case grpc.StatusCode.FAILED_PRECONDITION:
                    raise Broken(reason, log) from None
                case grpc.StatusCode.UNIMPLEMENTED:
                    raise Broken(f"{self._url} is not a cogfront.v1.FitnessService", reason) from None
                case grpc.StatusCode.DEADLINE_EXCEEDED:
                    raise Lost("timed out") from None
                case grpc.StatusCode.UNAVAILABLE if reason == BUSY:
                    raise Busy(f"{self._url} has no free slot") from None
                case grpc.StatusCode.UNAVAILABLE if _NEVER_SENT in reason:
                    raise Unreachable(f"{self._url} does not take the call: {reason}") from None
                case grpc.StatusCode.UNAVAILABLE:
                    raise Lost(WENT_AWAY, reason) from None
            raise Lost(reason, log) from None

    def _connect(self) -> None:
        """Tell a service that is away, which is waited for, from one that dies on a request, which counts."""
        if self._connected:
            return
        try:
            self._health(b"", timeout=_CONNECT_SECONDS, wait_for_ready=True)
        except grpc.RpcError as error:
            if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise Unreachable(f"{self._url} does not answer") from None
        self._connected = True
