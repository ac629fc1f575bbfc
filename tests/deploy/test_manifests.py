"""What can be told of deploy/ by reading it. `make test-deploy` runs it."""

import re
import tomllib
from pathlib import Path

import pytest
import typer.main
import yaml

from cogfront.cli import app
from cogfront_models import BUNDLED

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
COMMANDS = typer.main.get_command(app).commands


def resources(folder):
    """What a kustomization lists, before any change that it makes."""
    for entry in yaml.safe_load((folder / "kustomization.yaml").read_text())["resources"]:
        if (path := folder / entry).is_dir():
            yield from resources(path)
        else:
            for document in yaml.safe_load_all(path.read_text()):
                yield from document.get("items", [document])


def of_kind(found, *kinds):
    return {one["metadata"]["name"]: one for one in found if one["kind"] in kinds}


def pods(folder):
    workloads = of_kind(resources(folder), "Deployment", "StatefulSet")
    return {name: workload["spec"]["template"]["spec"] for name, workload in workloads.items()}


def containers(pod):
    return pod.get("initContainers", []) + pod["containers"]


PODS = pods(DEPLOY) | pods(DEPLOY / "lab")


@pytest.mark.parametrize("name", PODS)
def test_a_pod_is_confined_limited_and_probed(name):
    pod = PODS[name]
    assert pod["securityContext"]["runAsNonRoot"]
    assert pod["securityContext"]["seccompProfile"] == {"type": "RuntimeDefault"}
    assert pod["automountServiceAccountToken"] is False
    assert not pod.keys() & {"hostNetwork", "hostPID", "hostIPC"}
    assert all(volume.keys() <= {"name", "secret", "emptyDir"} for volume in pod["volumes"])
    for container in containers(pod):
        assert container["securityContext"] == {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        }
        assert container.keys() >= {"startupProbe", "livenessProbe", "readinessProbe"}
        assert container["resources"]["limits"].keys() == container["resources"]["requests"].keys() == {"cpu", "memory"}


@pytest.mark.parametrize("folder", [DEPLOY, DEPLOY / "lab"], ids=["organiser", "lab"])
def test_a_namespace_is_restricted_warns_and_is_closed_by_default(folder):
    (namespace,) = of_kind(resources(folder), "Namespace").values()
    for mode in ("enforce", "warn"):
        assert namespace["metadata"]["labels"][f"pod-security.kubernetes.io/{mode}"] == "restricted"
    policy = of_kind(resources(folder), "NetworkPolicy")["every-pod"]["spec"]
    assert (policy["podSelector"], policy["policyTypes"]) == ({}, ["Ingress", "Egress"])
    assert {port["port"] for rule in policy["egress"] for port in rule["ports"]} == {53, 4222}
    assert all(rule["from"] for rule in policy["ingress"])
    assert not of_kind(resources(folder), "Secret")


def test_the_broker_admits_a_labs_namespace():
    (namespace,) = of_kind(resources(DEPLOY / "lab"), "Namespace").values()
    (rule,) = of_kind(resources(DEPLOY), "NetworkPolicy")["nats"]["spec"]["ingress"]
    (selector,) = [peer["namespaceSelector"] for peer in rule["from"] if "namespaceSelector" in peer]
    assert selector["matchLabels"].items() <= namespace["metadata"]["labels"].items()


def test_every_bundled_model_has_workers_and_a_scaler():
    deployments = of_kind(resources(DEPLOY), "Deployment")
    scalers = of_kind(resources(DEPLOY / "kubernetes/keda"), "ScaledObject")
    for model in BUNDLED:
        assert COMPOSE["services"][model]["command"] == ["worker", model]
        name = f"model-{model}"
        assert deployments[name]["spec"]["template"]["metadata"]["labels"] == {"cogfront/model": model}
        assert scalers[name]["spec"]["scaleTargetRef"] == {"name": name}
        assert f'model="{model}"' in scalers[name]["spec"]["triggers"][0]["metadata"]["query"]


def test_each_service_gets_only_its_own_credentials():
    generators = yaml.safe_load((DEPLOY / "kustomization.yaml").read_text())["secretGenerator"]
    files = {one["name"]: {Path(entry).name for entry in one["files"]} for one in generators}
    own = {"nats": {"nats.conf", "accounts.conf", "tls.crt", "tls.key"}}
    own |= {role: {f"{role}.toml", "ca.crt"} for role in ("aggregator", "optimizer", "lab-local")}
    for name, pod in pods(DEPLOY).items():
        (secret,) = [volume["secret"]["secretName"] for volume in pod["volumes"] if "secret" in volume]
        assert files[secret] == own.get(name, own["lab-local"])
    for name, service in COMPOSE["services"].items():
        sources = [entry if isinstance(entry, str) else entry["source"] for entry in service["secrets"]]
        assert {Path(COMPOSE["secrets"][one]["file"]).name for one in sources} == own.get(name, own["lab-local"])


def test_compose_confines_every_service_and_publishes_only_the_broker_on_loopback():
    for service in COMPOSE["services"].values():
        assert (service["user"], service["read_only"], service["cap_drop"]) == ("10001:10001", True, ["ALL"])
        assert service.keys() >= {"cpus", "mem_limit"}
    published = {name: service["ports"] for name, service in COMPOSE["services"].items() if "ports" in service}
    assert published == {"nats": ["${COGFRONT_PUBLISH:-127.0.0.1:4222}:4222"]}


def test_the_commands_options_and_variables_exist():
    lines = [one["args"] for pod in PODS.values() for one in containers(pod) if one["image"].startswith("cogfront")]
    lines += [service["command"] for name, service in COMPOSE["services"].items() if name != "nats"]
    for command, *arguments in lines:
        options = {name for parameter in COMMANDS[command].params for name in parameter.opts}
        assert {word for word in arguments if word.startswith("--")} <= options
    known = {parameter.envvar for command in COMMANDS.values() for parameter in command.params}
    texts = [path.read_text() for path in (*DEPLOY.glob("*/**/*.yaml"), DEPLOY / "Dockerfile")]
    used = {*re.findall(r"COGFRONT_\w+", "".join(texts)), *COMPOSE["x-environment"]}
    assert used <= known


def test_a_worker_has_longer_to_stop_than_to_drain():
    (drain,) = [parameter.default for parameter in COMMANDS["worker"].params if parameter.name == "drain"]
    for pod in PODS.values():
        if pod["containers"][0]["name"] == "worker":
            assert pod["terminationGracePeriodSeconds"] > drain
    assert int(COMPOSE["x-model"]["stop_grace_period"].removesuffix("s")) > drain


@pytest.mark.parametrize(
    "path", ["Makefile", "deploy/compose.yaml", "deploy/kustomization.yaml", "deploy/lab/kustomization.yaml"]
)
def test_images_are_tagged_with_the_projects_version(path):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    tags = re.findall(r"(?:TAG := |:-cogfront[\w-]*:|/cogfront[\w-]*, newTag: )([\w.]+)", (ROOT / path).read_text())
    assert set(tags) == {version}
