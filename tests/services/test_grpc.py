"""`cogfront serve`, and the slot that calls it."""

import contextlib
import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from services.cluster import cogfront, until
from services.studies import Toy

from cogfront_adapter.errors import Lost, Refused, Unreachable
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.grpc_slot import GrpcSlot
from cogfront_adapter.slot import Source
from cogfront_proto.v1 import fitness_pb2 as pb

ANYWHERE = Source("grpc", "")


def request(a):
    return pb.EvaluateRequest(
        experiment=Experiment("lines", {"x": [0, 1]}).to_message(),
        measures=["y"],
        genotypes=1,
        runs=1,
        seeds=[1],
        parameters=[pb.ParameterValues(name="a", values=[a]), pb.ParameterValues(name="b", values=[1])],
    )


def predict(slot, a):
    return np.frombuffer(slot.evaluate(ANYWHERE, request(a)).values).tolist()


def test_it_answers_stays_healthy_while_busy_and_drains(processes, tmp_path):
    toy = Toy(tmp_path, grid=True, fault="crash")
    server = processes.serve(toy)
    address = server.event("listening")["address"]
    with (
        contextlib.closing(GrpcSlot(f"grpc://{address}")) as slot,
        grpc.insecure_channel(address) as channel,
        ThreadPoolExecutor() as threads,
    ):
        assert predict(slot, 3) == [1, 4]
        with pytest.raises(Lost, match="signal 6"):
            predict(slot, 2)
        with pytest.raises(Refused, match="a seed for each"):
            slot.evaluate(ANYWHERE, pb.EvaluateRequest())
        assert "cannot listen" in cogfront("serve", toy, "--listen", address, "--slots=1", status=1).stderr

        toy.control(hold_after=2)
        held = threads.submit(predict, slot, 1)
        until(lambda: len(toy.runs) == 3)
        for name in ("", "cogfront.v1.FitnessService"):
            answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=name), timeout=30)
            assert answer.status == health_pb2.HealthCheckResponse.SERVING
        assert server.get("/readyz")[0] == 200

        server.send(signal.SIGTERM)
        until(lambda: server.get("/readyz")[0] == 503)
        toy.control()
        assert held.result() == [1, 2]
        assert server.popen.wait(60) == 0
        with pytest.raises(Unreachable):  # not Lost: it went between two calls
            predict(slot, 1)


def test_tls_and_client_certificates(processes, certificates, tmp_path, monkeypatch):
    authority, certificate, key = certificates
    options = f"--tls-cert={certificate}", f"--tls-key={key}", f"--tls-client-ca={authority}"
    address = processes.serve(Toy(tmp_path, grid=True), *options).event("listening")["address"]
    monkeypatch.setenv("COGFRONT_GRPC_CA", str(authority))
    refused = [GrpcSlot(f"grpc://{address}"), GrpcSlot(f"grpcs://{address}")]
    with ThreadPoolExecutor() as threads:
        attempts = [threads.submit(predict, slot, 3) for slot in refused]
    assert [type(attempt.exception()) for attempt in attempts] == [Unreachable, Unreachable]
    monkeypatch.setenv("COGFRONT_GRPC_CERT", str(certificate))
    monkeypatch.setenv("COGFRONT_GRPC_KEY", str(key))
    admitted = GrpcSlot(f"grpcs://{address}")
    assert predict(admitted, 3) == [1, 4]
    for slot in (*refused, admitted):
        slot.close()
    assert "needs both" in cogfront("serve", "context", options[2], status=2).stderr
