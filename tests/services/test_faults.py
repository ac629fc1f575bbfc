"""One fault at a time. test_chaos.py mixes them."""

import csv
import io
import signal
import time

import psutil
from services.by_hand import ByHand
from services.cluster import Cluster, free_port, until
from services.following import finished, front_on, status_when, submit
from services.studies import NSGA2, Toy, local_front, vectorised, write_study

from cogfront.report.findings import load_findings
from cogfront_proto.v1 import service_pb2 as pb


def requeued(cluster, reason):
    return cluster.aggregator.metric("cogfront_requeued_tasks_total", reason=reason)


def undisturbed(study, toy):
    """The front and the runs of a local run."""
    front, runs = local_front(study), sorted(toy.runs)
    toy.forget()
    return front, runs


def test_a_long_run_is_not_run_twice_even_across_restarts(tmp_path):
    toy = Toy(tmp_path)
    study = write_study(tmp_path, {"toy": toy})
    front, runs = undisturbed(study, toy)
    toy.control(hold_after=30)
    with Cluster(tmp_path / "cluster", patience=1) as cluster, cluster.service() as service:
        worker = cluster.start_services().worker(toy, slots=2)
        handle = submit(cluster, study)
        until(lambda: len(toy.runs) > 30)
        time.sleep(4 * cluster.patience)
        cluster.aggregator.end()
        cluster.aggregator.start()
        cluster.aggregator.says("worker joined")
        cluster.nats.end()
        until(lambda: worker.get("/readyz")[0] == 503)
        cluster.nats.start()
        until(lambda: worker.get("/readyz")[0] == 200)
        toy.control()
        assert finished(service, handle).theories[0].failed_runs == 0
        assert front_on(cluster, study) == front
    assert sorted(toy.runs) == runs


def test_a_run_that_kills_every_worker_is_recorded_and_blames_no_other(cluster, service, tmp_path):
    toy = Toy(tmp_path, grid=True, fault="kill-worker")
    toy.control(sleep=0.1)
    handle = submit(cluster, study := write_study(tmp_path, {"toy": toy}, {}))
    worker = cluster.worker(toy, slots=3)

    def keep_a_worker(status):
        if not worker.alive:
            worker.start()
        return status.state == "finished"

    assert dict(status_when(service, handle, keep_a_worker).theories[0].failures) == {"the worker died": 1}
    assert sum(a == 2 for _, a, _ in toy.runs) >= 3
    front = front_on(cluster, study)
    assert front == local_front(write_study(tmp_path, {"toy": Toy(tmp_path, grid=True, fault="fail")}, {}))
    assert {float(row["param.a"]) for row in csv.DictReader(io.StringIO(front))} == {3}


def test_a_worker_that_was_only_out_of_reach_costs_its_run_nothing(cluster, service, tmp_path):
    toy = Toy(tmp_path, grid=True)
    theory = {"model": f"smith/{toy.name}", "version": "1"}
    handle = submit(cluster, write_study(tmp_path, {"toy": theory}, NSGA2 | {"parallel": 1}))
    with ByHand(cluster.broker("lab-smith"), "smith", toy.name) as smith:
        asked = set()
        for _ in range(3):
            deaths = requeued(cluster, "worker died")
            asked.add(smith.take_evaluation(toy).task.evaluate.SerializeToString())
            until(lambda deaths=deaths: requeued(cluster, "worker died") > deaths)
        asked.add(smith.take_evaluation(toy).task.evaluate.SerializeToString())
        smith.call(heartbeat=pb.Heartbeat(leaving=True))
    assert len(asked) == 1
    assert service.cancel(handle).theories[0].failed_runs == 0


def test_tasks_that_the_broker_loses_are_sent_again(cluster, service, tmp_path):
    toy = Toy(tmp_path, grid=True)
    study = write_study(tmp_path, {"toy": {"model": f"jones/{toy.name}", "version": "1"}})
    handle, before = submit(cluster, study), requeued(cluster, "lost in transit")
    with (
        ByHand(cluster.broker("lab-jones"), "jones", toy.name) as jones,
        ByHand(cluster.broker("aggregator"), "", "") as administrator,
    ):
        until(lambda: jones.pull(jones.heartbeat().pull_subject))  # and never heard of again
        jones.take_evaluation(toy)
        administrator.run(administrator.client.jsm().delete_stream("cogfront-jones"))
        cluster.worker(toy, lab="jones")
        until(lambda: jones.heartbeat() and service.studies([handle], 0.1)[0].state == "finished")
    assert requeued(cluster, "lost in transit") > before
    assert front_on(cluster, study) == local_front(write_study(tmp_path, {"toy": toy}))


def test_sigterm_drains_and_a_drain_that_runs_out_gives_back(cluster, service, tmp_path):
    toy = Toy(tmp_path)
    study = write_study(tmp_path, {"toy": toy})
    front, runs = undisturbed(study, toy)
    toy.control(hold_after=20)
    worker, handle, deaths = cluster.worker(toy), submit(cluster, study), requeued(cluster, "worker died")
    until(lambda: len(toy.runs) > 20)
    worker.send(signal.SIGTERM)
    assert worker.says("draining").get("/readyz")[0] == 503
    toy.control()
    assert worker.popen.wait(60) == 0
    assert len(set(toy.runs)) == len(toy.runs) < len(runs)
    assert service.studies([handle])[0].theories[0].evaluations * 3 >= len(toy.runs) - 1e-6

    toy.control(hold_after=(held := len(toy.runs)))
    worker = cluster.worker(toy, "--drain=0.1")
    until(lambda: len(toy.runs) > held)
    children = psutil.Process(worker.popen.pid).children(recursive=True)
    assert worker.end(signal.SIGTERM) == 0
    assert not any(child.is_running() and child.status() != "zombie" for child in children)
    toy.control()
    cluster.worker(toy)
    assert front_on(cluster, study) == front
    assert requeued(cluster, "worker died") == deaths


def test_cancelling_stops_the_runs_in_hand(cluster, service, tmp_path):
    toy = Toy(tmp_path)
    toy.control(hold_after=0)
    worker, handle = cluster.worker(toy), submit(cluster, write_study(tmp_path, {"toy": toy}))
    until(lambda: toy.runs)
    children = psutil.Process(worker.popen.pid).children(recursive=True)
    service.cancel(handle)
    until(lambda: not any(child.is_running() for child in children))


def test_processes_killed_while_idle_cost_no_run_its_attempts(cluster, tmp_path):
    model = vectorised(tmp_path)
    search = NSGA2 | {"parallel": 1, "budget": 16}
    worker = cluster.worker(model, slots=4)
    expected = front_on(cluster, study := write_study(tmp_path, {"curve": model}, search))
    for child in psutil.Process(worker.popen.pid).children():
        if "python" in child.name():
            child.kill()
    assert front_on(cluster, study, "again") == expected
    assert worker.metric("cogfront_tasks_total", outcome="lost") <= 2


def test_a_model_service_that_is_away_is_waited_for(cluster, service, tmp_path):
    toy, address = Toy(tmp_path), f"127.0.0.1:{free_port()}"
    study = write_study(tmp_path, {"toy": toy})
    front, _ = undisturbed(study, toy)
    worker = cluster.worker(f"grpc://{address}", slots=4)
    assert worker.get("/readyz")[0] == 503
    toy.control(hold_after=30)
    server, handle = cluster.serve(toy, slots=4, listen=address), submit(cluster, study)
    until(lambda: len(toy.runs) > 30)
    server.end()
    toy.control()
    status_when(service, handle, lambda status: status.awaited)
    server.start()
    assert finished(service, handle).theories[0].failed_runs == 0
    assert front_on(cluster, study) == front


def test_a_design_and_results_larger_than_the_message_limits_work(cluster, tmp_path):
    model, rows = vectorised(tmp_path), 300_000  # one result is 2.4 MB, and a task is too large for the queue
    study = write_study(tmp_path, {"curve": model}, NSGA2 | {"population": 4, "budget": 8}, rows=rows, padding=4)
    server = cluster.serve(model)
    cluster.worker(f"grpc://{server.event('listening')['address']}")
    assert front_on(cluster, study) == local_front(study)
    assert load_findings(tmp_path / "out").study.experiment_messages["lines"].ByteSize() > 4 << 20
    assert (tmp_path / "out" / "record.sqlite").stat().st_size > 16 << 20
