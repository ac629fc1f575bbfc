"""What each login can and cannot do, against a real broker with the configuration that `cogfront access` writes."""

import signal
import socket
import tomllib

import pytest
import trustme
from services.by_hand import ByHand
from services.cluster import Cluster, cogfront, free_port, until
from services.following import finished, front_on, status_when, submit
from services.studies import Toy, local_front, unique, write_study

from cogfront.carriers.nats import access
from cogfront.carriers.nats.client import Service, give_up
from cogfront.study.file import load_study
from cogfront_adapter.errors import InputError, Unreachable
from cogfront_adapter.service.broker import Broker
from cogfront_proto.v1 import service_pb2 as pb
from cogfront_proto.v1.worker_pb2 import Problem, Result


def dropped(cluster, reason, origin="smith"):
    return cluster.aggregator.metric("cogfront_dropped_messages_total", origin=origin, reason=reason)


def test_a_lab_is_denied_every_subject_but_its_own(cluster):
    with ByHand(cluster.broker("lab-smith"), "smith", unique("model")) as smith:
        own = smith.heartbeat().pull_subject
        assert smith.pull(own) is None
        assert not smith.errors
        for subject in (
            "cogfront.control",
            "cogfront.lab.jones.model",
            "cogfront.task.smith.model.queue",
            "cogfront.optimizer.any",
            own.replace("cogfront-smith", "cogfront-jones"),
            "$JS.ACK.cogfront-jones.model.1.1.1.1.0",
            "$JS.API.STREAM.PURGE.cogfront-smith",
            "$JS.API.STREAM.PURGE.cogfront-jones",
            "$JS.API.STREAM.DELETE.cogfront-jones",
            "$JS.API.STREAM.MSG.GET.cogfront-jones",
            "$JS.API.CONSUMER.CREATE.cogfront-jones",
        ):
            smith.publish(subject)
            assert "permissions violation for publish" in smith.errors.pop(), subject
        for subject in (">", "cogfront.>", "cogfront.lab.*.*", "cogfront.optimizer.any", "$JS.>", "_R_.>"):
            smith.subscribe(subject)
            assert "permissions violation for subscription" in smith.errors.pop(), subject


def test_a_lab_hears_nothing_of_others_and_no_human_data(cluster, service, tmp_path):
    own, other = Toy(tmp_path, grid=True), Toy(tmp_path)
    cluster.worker(own, lab="smith")
    cluster.worker(other, lab="jones")
    theories = {"own": f"smith/{own.name}", "rival": f"jones/{other.name}"}
    with (
        ByHand(cluster.broker("lab-smith"), "smith", own.name) as smith,
        ByHand(cluster.broker("aggregator"), "", "") as witness,
    ):
        smith.subscribe("_INBOX.>")
        witness.subscribe(">")
        finished(service, submit(cluster, write_study(tmp_path, theories)))
        smith.settle()
        witness.settle()
    heard, sent = (b"".join(m.subject.encode() + m.data for m in one.received) for one in (smith, witness))
    assert b'"row":["r0"' in heard  # the design
    for secret in (b"0.123456789", b"6.25", b"rival", other.name.encode()):
        assert secret in sent
        assert secret not in heard
    assert not any(b"0.123456789" in m.data for m in witness.received if m.subject.startswith("cogfront.optimizer."))


def test_a_reply_subject_cannot_reach_outside_the_lab(cluster):
    with (
        ByHand(cluster.broker("lab-smith"), "smith", unique("model")) as smith,
        ByHand(cluster.broker("aggregator"), "", "") as witness,
    ):
        pull, targets = smith.heartbeat().pull_subject, ("cogfront.lab.jones.model", "_INBOX.somebody")
        for target in targets:
            witness.subscribe(target)
        smith.subscribe(targets[1])
        for target in targets:
            smith.publish(smith.subject, smith.question(heartbeat={}).SerializeToString(), target)
            smith.publish(pull, b'{"batch":1,"no_wait":true}', target)
        until(lambda: smith.settle() or len(smith.received) == 2)
        witness.settle()
        assert not witness.received


def test_a_lab_cannot_answer_for_another(cluster, service, tmp_path):
    toy = Toy(tmp_path)
    wrong, expected = Toy(tmp_path, toy.name, noise=5), local_front(write_study(tmp_path, {"toy": toy}))
    study = write_study(tmp_path, {"toy": {"model": f"jones/{toy.name}", "version": "1"}})
    handle, before = submit(cluster, study), dropped(cluster, "unasked")
    with (
        ByHand(cluster.broker("lab-jones"), "jones", toy.name) as jones,
        ByHand(cluster.broker("lab-smith"), "smith", toy.name) as smith,
    ):
        assignment = jones.take_evaluation(toy)
        smith.id = jones.id
        smith.heartbeat(assignment.name)
        assert not smith.call(fetch_experiment=assignment.name).HasField("experiment")
        smith.call(result=smith.work(assignment, wrong))
        smith.call(result=Result(study=assignment.task.study, task_id=assignment.task.id, broken=Problem(reason="no")))
        assert dropped(cluster, "unasked") == before + 3
        jones.call(result=jones.work(assignment, toy))
        jones.call(heartbeat=pb.Heartbeat(leaving=True))
    cluster.worker(toy, lab="jones")
    finished(service, handle)
    assert front_on(cluster, study) == expected


def test_bad_messages_are_dropped_counted_and_survived(cluster, service, tmp_path):
    toy = Toy(tmp_path)
    expected = local_front(write_study(tmp_path, {"toy": toy}))
    study = write_study(tmp_path, {"toy": {"model": f"smith/{toy.name}", "version": "1"}})
    handle = submit(cluster, study)
    before = {reason: dropped(cluster, reason) for reason in ("malformed", "oversized", "unasked")}
    connections = cluster.aggregator.metric("cogfront_broker_connections_total")
    with ByHand(cluster.broker("lab-smith"), "smith", toy.name) as smith:
        smith.publish(smith.subject, b"\xff not protobuf")
        for data in (b"\xff", b"", pb.WorkerMessage(worker="a.b", started="x").SerializeToString()):
            assert smith.request(pb.Request(call="c", size=len(data), data=data)).state == pb.REPLY_STATE_REFUSED
        assert smith.request(pb.Request(call="c", size=1 << 40)).state == pb.REPLY_STATE_REFUSED
        assert smith.request(pb.Request(call="c", size=9, offset=5, data=b"x")).state == pb.REPLY_STATE_UNSPECIFIED
        smith.call(result=Result(study="none", task_id="none:1:2:3:4", block={}))
        with ByHand(cluster.broker("organiser"), "", "") as organiser:  # a header on which nats-py raises
            organiser.run(organiser.client._send_command(b"HPUB cogfront.control 8 8\r\nNATS/1.0\r\n"))
            organiser.settle()
        smith.publish(smith.subject, b"")

        assignment = smith.take_evaluation(toy)
        result = smith.work(assignment, toy)
        result.model_version = "2"
        smith.call(result=result)
        result.model_version, result.block.values.data = "1", b"short"
        smith.call(result=result)
        smith.call(heartbeat=pb.Heartbeat(leaving=True))
    counted = {reason: dropped(cluster, reason) - count for reason, count in before.items()}
    assert counted == {"malformed": 6, "oversized": 1, "unasked": 3}
    assert dropped(cluster, "malformed", "unknown") == 1
    assert cluster.aggregator.metric("cogfront_broker_connections_total") == connections
    cluster.worker(toy, lab="smith")
    finished(service, handle)
    assert front_on(cluster, study) == expected


def test_a_submitted_study_can_name_only_queues(cluster, service, tmp_path):
    toy = Toy(tmp_path)
    script = tmp_path / "model.py"
    script.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    study = load_study(write_study(tmp_path, {"toy": toy}))

    def naming(model):
        return study.model_copy(update={"theories": {"toy": study.theories["toy"].model_copy(update={"model": model})}})

    with socket.create_server(("127.0.0.1", 0)) as listener:
        for model in (str(toy.path), str(script), f"grpc://127.0.0.1:{listener.getsockname()[1]}", "a.>", "../a", "/a"):
            with pytest.raises(InputError, match="only a worker's name"):
                service.submit("refused", naming(model))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not toy.runs
    assert not (tmp_path / "ran").exists()

    with pytest.raises(InputError, match="letters, digits"):
        service.submit("../outside", naming("context"))
    with pytest.raises(InputError, match="has no study"):
        service.download(f"../{tmp_path.name}", tmp_path / "copy")
    with pytest.raises(InputError, match="cannot read the study"), pytest.warns(UserWarning, match="serializ"):
        service.submit("refused", naming("a").model_copy(update={"experiments": {"lines": "design.csv"}}))
    assert not (cluster.store / "refused").exists()

    service.submit(handle := unique("bundled"), naming("context"))  # even a bundled model is only waited for
    assert "a worker of 'context'" in status_when(service, handle, lambda status: status.awaited).awaited[0]
    service.cancel(handle)


def test_no_secret_or_path_reaches_a_log_or_a_record(cluster, tmp_path):
    toy = Toy(tmp_path, grid=True)
    login = tomllib.loads((cluster.access / "lab-local.toml").read_text())
    url = cluster.url.replace("://", f"://{login['user']}:{login['password']}@")
    cluster.cogfront("worker", toy, "--slots=1", f"--nats={url}", f"--tls-ca={cluster.authority}")
    front_on(cluster, write_study(tmp_path, {"toy": toy}))
    record = (tmp_path / "out" / "record.sqlite").read_bytes()
    assert str(tmp_path).encode() not in record
    kept = [*cluster.folder.glob("*.log"), *cluster.access.glob("*.conf")]
    written = record + b"".join(path.read_bytes() for path in kept)
    for path in cluster.access.glob("*.toml"):
        assert tomllib.loads(path.read_text())["password"].encode() not in written
        assert path.stat().st_mode & 0o077 == 0


def test_a_wrong_login_or_certificate_is_an_error_and_not_a_wait(cluster, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    (tmp_path / "torn.toml").write_text('user = "organiser"\npassword = ["hunter2"]')
    right = cluster.broker()
    for broker, message in (
        (Broker(right.url, None, right.tls_ca), "refused the login"),
        (Broker(right.url, right.credentials, tmp_path / "other.pem"), "cannot be trusted"),
        (Broker(right.url, right.credentials, tmp_path / "torn.toml"), "PEM certificate"),
        (Broker(right.url, tmp_path / "torn.toml", right.tls_ca), "cannot be read as credentials"),
        (Broker("http://me:hunter2@127.0.0.1"), "not a broker's address"),
        (cluster.broker("lab-smith"), "does not allow this"),
        (cluster.broker("optimizer"), "does not allow this"),
    ):
        with pytest.raises(InputError, match=message) as raised, Service(broker) as service:
            service.studies()
        assert "hunter2" not in str(raised.value)
    worker = cluster.join("worker", Toy(tmp_path), "--slots=1", user="organiser")
    assert "does not allow this" in worker.event("failed")["error"]


def test_an_absent_broker_is_named():
    service = Service(Broker(f"nats://127.0.0.1:{free_port()}"), give_up)
    with service, pytest.raises(Unreachable, match=r"broker at nats://127.* \(connection refused"):
        service.models()


def test_a_lab_is_added_and_revoked_while_the_broker_runs(tmp_path):
    toy = Toy(tmp_path)
    expected = local_front(write_study(tmp_path, {"toy": toy}))
    with Cluster(tmp_path / "cluster", labs=["smith"]) as cluster:
        smith = cluster.start_services().worker(toy, lab="smith").says("taking tasks")
        with (
            pytest.raises(InputError, match="must offer TLS"),
            Service(Broker(f"tls://127.0.0.1:{cluster.port}")) as one,
        ):
            one.models()
        cogfront("access", "add", cluster.access, "new")
        cogfront("access", "revoke", cluster.access, "smith")
        cluster.nats.send(signal.SIGHUP)
        assert "refused the login" in smith.event("failed")["error"]
        assert smith.popen.wait(30) == 2
        cluster.nats.send(signal.SIGHUP)  # version 2.9 connects a new account's imports only at the next reload
        cluster.worker(toy, lab="new")
        assert front_on(cluster, write_study(tmp_path, {"toy": f"new/{toy.name}"})) == expected


def test_access_keeps_to_loopback_and_refuses_mistakes(tmp_path):
    assert "in the clear" in cogfront("access", "init", tmp_path, "--listen", "0.0.0.0:4222", status=2).stderr
    cogfront("access", "init", tmp_path)
    assert 'listen: "127.0.0.1:4222"' in (tmp_path / "nats.conf").read_text()
    before = (tmp_path / "accounts.conf").read_text()
    for mistake, message in (
        (lambda: access.initialise(tmp_path, "127.0.0.1:1"), "already holds"),
        (lambda: access.add_lab(tmp_path, "Local"), "has credentials already"),
        (lambda: access.add_lab(tmp_path, "a.*"), "letters, digits"),
        (lambda: access.revoke_lab(tmp_path, "locl"), "Did you mean 'local'"),
        (lambda: access.add_lab(tmp_path / "elsewhere", "a"), "access init"),
    ):
        with pytest.raises(InputError, match=message):
            mistake()
    assert (tmp_path / "accounts.conf").read_text() == before
