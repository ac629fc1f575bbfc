"""The manifests, on a real cluster. The tests share one deployment."""

import json
import shutil
import tomllib

import pytest
import yaml

from cogfront_models import BUNDLED
from deploy.tests.cluster import NAMESPACE, Cluster, edit_kustomization, lab_namespace
from deploy.tests.desk import Desk
from deploy.tests.target import run, until

# The lab jones serves the Lisp model over gRPC, from an image that is not the worker's.
SERVE_TOWER = {
    "target": {"kind": "Deployment"},
    "patch": "- {op: add, path: /spec/template/spec/initContainers/0/args, value: [serve, tower]}",
}
# For each study: a lab, its model on the service and locally, more for the study's file, and the bundled workers.
STUDIES = {
    "five-four": ("smith", "mine", "mine.py", "[search]\nbudget = 15000\n", "chrest"),
    "tower": ("jones", "tower", "tower", 'runs = 20\nfree = ["egn", "rt", "dat"]\n[search]\nbudget = 1200\n', "tower"),
}


@pytest.fixture(scope="module")
def cluster(target, images, deploy):
    target.load(images.cogfront, images.tower, images.lab)
    edit_kustomization(deploy, {"cogfront": images.cogfront, "cogfront-tower": images.tower, "nats": images.nats})
    cluster = Cluster(target, deploy)
    try:
        cluster.apply(deploy)
        cluster.settle()
        cluster.add_lab("smith", {"cogfront": images.cogfront, "model": images.lab})
        cluster.add_lab("jones", {"cogfront": images.cogfront, "model": images.tower}, patches=[SERVE_TOWER])
        cluster.settle()
        yield cluster
    finally:
        cluster.remove()


@pytest.fixture(scope="module")
def desk(cluster, images, deploy):
    desk = Desk(cluster.start_desk(images.tower), deploy / "secrets")
    desk.write("five-four/mine.py", (deploy / "lab/model/model.py").read_text())
    return desk


def test_every_model_is_offered_and_nothing_has_restarted(cluster, desk):
    desk.await_workers([*BUNDLED, "smith/mine", "jones/tower"])
    pods = [pod for namespace in cluster.namespaces for pod in cluster.target.get(namespace, "pods")]
    assert {status["restartCount"] for pod in pods for status in pod["status"]["containerStatuses"]} == {0}


@pytest.mark.parametrize("namespace", [NAMESPACE, lab_namespace("smith")])
def test_an_unconfined_deployment_is_refused(cluster, namespace):
    command = ["create", "deployment", "loose", "--image=any", "--dry-run=server", "--warnings-as-errors"]
    refusal = cluster.kubectl(*command, namespace=namespace, check=False)
    assert refusal.returncode
    assert 'PodSecurity "restricted' in refusal.stderr


@pytest.mark.parametrize("study", STUDIES)
def test_a_disturbed_study_equals_the_local_one(cluster, desk, study):
    lab, model, local_model, more, bundled = STUDIES[study]
    theory = f'\n[theories.{lab}]\nmodel = "{{}}"\n{more}'
    desk.add_study(study, served=theory.format(f"{lab}/{model}"), local=theory.format(local_model))
    submit = ["run", f"{study}/served.toml", "--as", study, "--out", f"served/{study}"]
    desk.ask(*submit, "--detach")

    def progress():
        if not (status := desk.report("status", study)):
            return 0
        assert status["state"] == "running", "the study ended before it could be disturbed"
        return sum(theory["evaluations"] for theory in status["theories"])

    def scale(replicas):
        cluster.kubectl("scale", f"deployment/model-{bundled}", f"--replicas={replicas}")
        cluster.kubectl("scale", "deployment/workers", f"--replicas={replicas}", namespace=lab_namespace(lab))

    def delete(selector, *options, namespace=NAMESPACE):
        said = cluster.kubectl("delete", "pods", "-l", selector, *options, namespace=namespace)
        assert "deleted" in said.stdout

    def replace_workers():
        scale(3)
        delete(f"cogfront/model={bundled}", "--force", "--grace-period=0")
        delete("app.kubernetes.io/name=workers", "--wait=false", namespace=lab_namespace(lab))

    def replace_broker_and_optimizer():
        delete("app.kubernetes.io/name in (nats, optimizer)")

    def replace_aggregator():
        scale(2)
        delete("app.kubernetes.io/name=aggregator", "--grace-period=1")

    reached = 0
    for disturb in (replace_workers, replace_broker_and_optimizer, replace_aggregator):
        reached = until(lambda before=reached: (now := progress()) > before and now, "the study to move on")
        print(f"{disturb.__name__} at {reached:,.0f} evaluations")
        disturb()
    desk.ask(*submit)
    scale(1)

    served = desk.front(f"served/{study}")
    assert f"\n{lab},".encode() in served
    assert served == desk.local_front(f"{study}/local.toml")


def test_the_optional_components_build(cluster, deploy, tmp_path):
    folder = shutil.copytree(deploy, tmp_path / "deploy")
    edit_kustomization(folder, {}, components=["kubernetes/expose"])
    applied = cluster.target.kubectl("apply", "--warnings-as-errors", "--dry-run=server", "-k", folder).stdout
    assert "service/nats-public created" in applied

    edit_kustomization(folder, {}, components=["kubernetes/keda"])
    built = yaml.safe_load_all(cluster.target.kubectl("kustomize", folder).stdout)
    scalers = [one for one in built if one["kind"] == "ScaledObject"]
    assert len(scalers) == len(BUNDLED)
    for scaler in scalers:
        assert scaler["metadata"]["namespace"] == NAMESPACE
        assert scaler["spec"]["triggers"][0]["metadata"].keys() == {"serverAddress", "query", "threshold"}


def test_a_model_with_no_workers_shows_the_demand_that_keda_reads(cluster, desk):
    (aggregator,) = cluster.target.get(NAMESPACE, "pods", "-l", "app.kubernetes.io/name=aggregator")
    scrape = "import sys, urllib.request as r; print(r.urlopen('http://127.0.0.1:9100/metrics').read().decode())"

    def demand():
        page = cluster.kubectl("exec", aggregator["metadata"]["name"], "--", "python3", "-c", scrape).stdout
        series = 'cogfront_queue_tasks{lab="local",model="context"} '
        return sum(float(line.removeprefix(series)) for line in page.splitlines() if line.startswith(series))

    cluster.kubectl("scale", "deployment/model-context", "--replicas=0")
    until(lambda: desk.lacks_workers("context"), "the worker to leave")
    assert not demand()
    submit = ["run", "five-four", "--out", "served/from-zero"]
    desk.ask(*submit, "--detach")
    until(demand, "demand", 60)
    cluster.kubectl("scale", "deployment/model-context", "--replicas=1")
    desk.ask(*submit)
    until(lambda: not demand(), "the demand to end", 60)


def test_logs_are_structured_and_hold_no_password(cluster, deploy):
    passwords = [tomllib.loads(path.read_text())["password"] for path in (deploy / "secrets").glob("*.toml")]
    logs = cluster.logs()
    assert "broker connected" in logs["aggregator-0", "aggregator"]
    for (_, container), log in logs.items():
        assert not any(password in log for password in passwords)
        if container != "nats":
            assert all("event" in json.loads(line) for line in log.splitlines())


def test_a_revoked_lab_is_shut_out_and_the_others_carry_on(cluster, desk, deploy):
    run("cogfront", "access", "revoke", deploy / "secrets", "jones")
    cluster.apply(deploy)

    def refused():
        said = cluster.kubectl("logs", "deployment/workers", "-c=worker", namespace=lab_namespace("jones"), check=False)
        return "refused the login" in said.stdout

    until(refused, "the broker to refuse the lab")
    until(lambda: desk.lacks_workers("jones/tower"), "the lab's offer to lapse")
    desk.await_workers(["smith/mine", "tower"])
