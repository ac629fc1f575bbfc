"""Many studies and labs on one service."""

import asyncio
import json
import re

import numpy as np
import pytest
from services.cluster import cogfront, until
from services.following import finished, front_on, status_when, submit
from services.studies import NSGA2, Toy, front_of, job, local_front, write_study

from cogfront.carriers.local.carrier import run_locally
from cogfront.carriers.nats import folder
from cogfront.carriers.nats.jobs import run_on_nats
from cogfront.study.file import load_study
from cogfront_adapter.errors import InputError
from cogfront_proto.arrays import pack, unpack
from cogfront_proto.v1.fitness_pb2 import DescribeRequest, EvaluateRequest, ParameterValues
from cogfront_proto.v1.worker_pb2 import Task


def test_the_organisers_commands(cluster, service, tmp_path):
    toy, options = Toy(tmp_path), cluster.options()
    toy.control(hold_after=60, sleep=0.01)
    cluster.worker(toy, lab="smith")
    theories = {"here": {"model": f"smith/{toy.name}", "version": "1"}, "absent": f"jones/{toy.name}"}
    study = write_study(tmp_path, theories)
    name = cogfront("run", study, "--out", tmp_path / "out", "--detach", "--as", toy.name, *options).stdout.strip()
    assert name == toy.name
    status_when(service, name, lambda status: status.awaited and status.theories[0].HasField("seconds_left"))
    until(lambda: len(toy.runs) > 60)

    shown = cogfront("status", name, *options).stdout
    assert f"Waiting for a worker of '{toy.name}' from the lab 'jones' ('smith/{toy.name}' is on offer)." in shown
    assert re.search(r"searching +\d+ of 64 +\d+:\d\d:\d\d", shown)
    offers = json.loads(cogfront("models", "--json", *options).stdout)
    assert [(o["version"], o["slots"]) for o in offers if o["model"] == f"smith/{toy.name}"] == [("1", 1)]
    assert cluster.aggregator.metric("cogfront_queue_tasks", lab="jones", model=toy.name) == 1

    assert cogfront("cancel", name, *options).stdout == f"{name}: cancelled\n"
    assert [name, "cancelled"] in [line.split()[:2] for line in cogfront("studies", *options).stdout.splitlines()]
    until(lambda: not cluster.aggregator.metric("cogfront_queue_tasks", model=toy.name))

    toy.control()
    assert submit(cluster, study) == name
    status_when(service, name, lambda status: status.theories[0].stage == "done")
    cogfront("fetch", name, "--out", tmp_path / "partial", *options)
    assert "here" in (tmp_path / "partial" / "history.csv").read_text()
    service.cancel(name, delete=True)
    assert not (cluster.store / name).exists()
    assert "has no study" in cogfront("status", name, *options, status=2).stderr


def test_a_lab_joins_a_running_study_and_only_its_theory_is_searched(cluster, service, tmp_path):
    first, second = Toy(tmp_path), Toy(tmp_path)
    expected = local_front(write_study(tmp_path, {"first": first, "second": second}))
    runs = sorted(first.runs)
    first.forget()
    first.control(hold_after=40)
    cluster.worker(first)
    cluster.worker(second, lab="jones")
    handle = submit(cluster, write_study(tmp_path, {"first": first}))
    until(lambda: len(first.runs) > 40)

    study = write_study(tmp_path, {"first": first, "second": f"jones/{second.name}"})
    submit(cluster, study)
    status_when(service, handle, lambda status: status.theories[1].stage == "done")
    first.control()
    assert front_on(cluster, study) == expected
    assert sorted(first.runs) == runs


def test_a_small_study_does_not_wait_for_a_large_one_on_the_same_worker(cluster, service, tmp_path):
    toy = Toy(tmp_path)
    toy.control(sleep=0.002)
    cluster.worker(toy)
    large = submit(
        cluster, write_study(tmp_path / "large", {"toy": toy}, NSGA2 | {"population": 9000, "budget": 10**5})
    )
    until(lambda: len(toy.runs) > 100)
    finished(service, submit(cluster, write_study(tmp_path / "small", {"toy": toy}, NSGA2 | {"budget": 24})))
    assert service.cancel(large, delete=True).theories[0].evaluations < 9000  # still in its first round


def test_many_jobs_run_from_inside_an_event_loop(cluster, tmp_path):
    toy, seen = Toy(tmp_path), set()
    cluster.worker(toy, slots=2)
    studies = [write_study(tmp_path / str(seed), {"toy": toy}, seed=seed) for seed in range(4)]

    async def notebook_cell():
        run_on_nats(map(job, studies), cluster.broker(), lambda one, theories, _: seen.add(one.folder))

    asyncio.run(notebook_cell())
    run_locally([job(study, "local") for study in studies], 1)
    fronts = [front_of(study.parent / "out") for study in studies]
    assert fronts == [front_of(study.parent / "local") for study in studies]
    assert len(set(fronts)) == len(seen) == 4


def test_single_tasks_reach_a_worker_by_name(cluster, service, tmp_path):
    toy = Toy(tmp_path, grid=True, fault="crash")
    cluster.worker(toy, lab="smith")
    name, experiment = f"smith/{toy.name}", load_study(write_study(tmp_path, {"toy": toy})).experiment_messages["lines"]
    described = service.perform(Task(id="mine", describe=DescribeRequest(experiment=experiment)), name)
    assert (described.task_id, described.description.name) == ("mine", toy.name)

    def evaluate(a):
        values = [ParameterValues(name="a", values=[a]), ParameterValues(name="b", values=[1])]
        asked = EvaluateRequest(
            experiment=experiment, measures=["y"], genotypes=1, runs=1, seeds=[1], parameters=values
        )
        return service.perform(Task(evaluate=asked, scored=pack(np.ones((1, 4), bool))), name)

    assert unpack(evaluate(3).block.values).ravel().tolist() == [1, 4, 7, 10]
    assert evaluate(2).HasField("lost")
    assert service.perform(Task(evaluate=EvaluateRequest(experiment=experiment)), name).HasField("broken")


def test_a_stale_worker_never_gets_a_task(cluster, service, tmp_path):
    toy = Toy(tmp_path, version="new")
    stale = Toy(tmp_path, toy.name, version="old", noise=5)
    cluster.worker(stale).says("taking tasks")
    pinned = submit(cluster, study := write_study(tmp_path / "pinned", {"toy": toy}))
    (awaited,) = status_when(service, pinned, lambda status: status.awaited).awaited
    assert "version 'new'" in awaited
    assert "have 'old'" in awaited

    cluster.worker(toy).says("taking tasks")
    assert front_on(cluster, study) == local_front(study)
    unpinned = submit(cluster, write_study(tmp_path / "unpinned", {"toy": toy.name}))
    assert "not 'new', 'old'" in status_when(service, unpinned, lambda status: status.awaited).awaited[0]
    assert not stale.runs
    service.cancel(unpinned)

    with pytest.raises(InputError, match="version 'new'"):  # from a folder that does not yet hold the record
        (tmp_path / "pinned" / "out" / "record.sqlite").unlink()
        submit(cluster, write_study(tmp_path / "pinned", {"toy": stale}))
    assert finished(service, pinned).theories[0].version == "new"


def test_a_model_edited_under_its_worker_is_offered_as_a_new_version(cluster, service, tmp_path):
    toy = Toy(tmp_path)
    original = toy.path.read_text()
    toy.path.write_text(original.replace("[parameters]", "restart_after = 8\n[parameters]"))
    study, before = write_study(tmp_path, {"toy": toy}, NSGA2 | {"budget": 32}), toy.path.read_text()
    expected = local_front(study)
    toy.forget()
    toy.control(hold_after=30)
    worker = cluster.worker(toy, slots=3)
    handle = submit(cluster, study)
    until(lambda: len(toy.runs) > 30)

    toy.path.write_text(before.replace('version = "1"', 'version = "edited"').replace('"0.1"', '"5"'))
    toy.control()
    status = status_when(service, handle, lambda status: any("'edited'" in one for one in status.awaited))
    assert (status.theories[0].failed_runs, status.theories[0].problem) == (0, "")
    worker.end()
    toy.path.write_text(before)
    cluster.worker(toy)
    assert front_on(cluster, study) == expected


def test_a_fetch_never_replaces_other_results(cluster, service, tmp_path):
    toy = Toy(tmp_path, grid=True)
    cluster.worker(toy)
    study = write_study(tmp_path, {"toy": toy})
    handle = finished(service, submit(cluster, study)).handle
    other = write_study(tmp_path / "other", {"toy": toy}, seed=2)
    run_locally([job(other), job(study, "local")], 1)
    for out, message in ((tmp_path / "other" / "out", "different study"), (tmp_path / "local", "holds results")):
        before = (out / "record.sqlite").read_bytes()
        with pytest.raises(InputError, match=message):
            folder.fetch(service, handle, out)
        assert (out / "record.sqlite").read_bytes() == before
        assert not (out / folder.HANDLE_FILE).exists()
    with pytest.raises(InputError, match="a local run"):
        submit(cluster, study, "local")
    folder.fetch(service, handle, tmp_path / "out")
    service.cancel(handle, delete=True)
    with pytest.raises(InputError, match="does not have"):
        submit(cluster, study)


def test_a_theory_that_only_its_lab_can_check_is_refused_by_name(cluster, tmp_path):
    toy = Toy(tmp_path)
    cluster.worker(toy, lab="smith")
    study = write_study(tmp_path, {"toy": {"model": f"smith/{toy.name}", "version": "1", "parameters.aa": 1}})
    with pytest.raises(InputError, match=r"study\.toml: theories\.toy\.parameters: .* Did you mean 'a'"):
        front_on(cluster, study)
    assert not toy.runs


def test_two_models_that_would_share_a_queue_are_refused(cluster, tmp_path):
    toy = Toy(tmp_path)
    with pytest.raises(InputError, match="both declare the name"):
        submit(cluster, write_study(tmp_path, {"one": toy, "copy": Toy(tmp_path, toy.name, noise=2)}))


def test_services_report_their_health_in_json_and_metrics(cluster, tmp_path):
    toy = Toy(tmp_path, grid=True)
    worker = cluster.worker(toy, slots=2).says("taking tasks")
    front_on(cluster, write_study(tmp_path, {"toy": toy}))
    for process in (worker, cluster.aggregator, cluster.optimizer):
        assert [process.get(path)[0] for path in ("/healthz", "/readyz", "/other")] == [200, 200, 404]
        assert process.event("monitoring")["address"].startswith("127.0.0.1:")
        assert all({"time", "level", "service", "event"} <= json.loads(x).keys() for x in process.output.splitlines())
    assert worker.metric("cogfront_slots") == 2
    assert 0 < worker.metric("cogfront_tasks_total", outcome="block") <= len(toy.runs)
    assert cluster.optimizer.metric("cogfront_steps_total") > 0
    assert cluster.aggregator.metric("cogfront_results_total", lab="local", outcome="block") > 0


def test_a_second_aggregator_is_refused(cluster, tmp_path):
    options = cluster.options("aggregator")
    assert "another aggregator" in cogfront("aggregator", "--store", tmp_path, *options, status=1).stderr
