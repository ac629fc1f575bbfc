"""Runs Python models in a child process, so that a crash or a hang costs only that process."""

import json
import signal

from cogfront_adapter.errors import Broken, Lost, Refused
from cogfront_adapter.held_functions import held_function
from cogfront_adapter.processes import Echo, how_it_ended
from cogfront_adapter.python_child import ChildEnded, PythonChild
from cogfront_adapter.slot import Source
from cogfront_proto.v1 import fitness_pb2 as pb
from cogfront_proto.v1.worker_pb2 import Problem


class PythonSlot:
    def __init__(self, echo: Echo | None = None) -> None:
        self._echo = echo
        self._child: PythonChild | None = None

    def describe(self, source: Source, request: pb.DescribeRequest) -> pb.DescribeResponse:
        return pb.DescribeResponse.FromString(self._call("describe", source, request.SerializeToString()))

    def evaluate(self, source: Source, request: pb.EvaluateRequest) -> pb.EvaluateResponse:
        return pb.EvaluateResponse.FromString(self._call("evaluate", source, request.SerializeToString()))

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _call(self, method: str, source: Source, request: bytes) -> bytes:
        if self._child and self._child.has_ended:  # while idle, so this request is not to blame
            self._child.close()
            self._child = None
        is_new = self._child is None
        self._child = self._child or PythonChild("cogfront_adapter.python_host", self._echo)
        try:
            if is_new and source.kind == "function":
                head = json.dumps(["hold", source.kind, source.location]).encode()
                self._child.call(head + b"\n" + held_function(source.location).pickled)
            reply = self._child.call(json.dumps([method, source.kind, source.location]).encode() + b"\n" + request)
        except ChildEnded as ended:
            self._child = None
            timed_out = ended.returncode == -signal.SIGALRM
            reason = "timed out" if timed_out else f"the model {how_it_ended(ended.returncode)}"
            raise Lost(reason, ended.log) from None
        status, _, body = reply.partition(b"\n")
        if status == b"ok":
            return body
        problem = Problem.FromString(body)
        raise (Refused if status == b"refused" else Broken)(problem.reason, problem.log)
