"""The images, as confined as the manifests make them."""

import json
from urllib.request import urlopen

import pytest
from testcontainers.core.container import DockerContainer
from testcontainers.core.wait_strategies import HttpWaitStrategy

from deploy.tests.target import ROOT


def confined(image, **options):
    container = DockerContainer(image, read_only=True, cap_drop=["ALL"], security_opt=["no-new-privileges"], **options)
    return container.with_tmpfs_mount("/tmp")


def idle(image, **options):
    return confined(image, entrypoint=["sleep", "1800"], network_mode="none", **options)


def output(container, *command):
    status, said = container.exec(list(command))
    assert status == 0, said.decode()
    return said.decode()


@pytest.mark.parametrize("name", ["cogfront", "tower", "lab"])
def test_an_image_runs_as_a_user_who_cannot_change_it(images, name):
    with DockerContainer(getattr(images, name), entrypoint=["sleep", "1800"]) as container:
        assert output(container, "id", "-u") == "10001\n"
        assert output(container, "find", "/opt/cogfront", "-writable") == ""


def test_every_package_is_at_its_locked_version(images):
    locked = {line.split()[0] for line in (ROOT / "requirements.lock").read_text().splitlines()}
    with idle(images.cogfront) as container:
        listed = output(container, "pip", "freeze", "--no-cache-dir", "--exclude=cogfront")
    installed = set(listed.lower().replace("_", "-").split())
    assert any(pin.startswith("numpy==") for pin in installed)
    assert installed <= locked


def test_compiled_models_pass_their_checks_as_any_user_and_cache_their_code(images):
    with idle(images.tower, user="4321") as container:
        for model in ("perceptron", "tower"):
            output(container, "cogfront", "check", model)
        cached = output(container, "find", "/tmp/.cache", "-type", "f")
    assert ".fasl" in cached
    assert ".nbc" in cached


@pytest.mark.parametrize(("name", "command", "model"), [("tower", "serve tower", "tower"), ("lab", None, "mine")])
def test_a_model_service_is_monitored_and_stops_cleanly(images, name, command, model):
    container = confined(getattr(images, name)).with_command(command).with_env("COGFRONT_MONITOR", "0.0.0.0:9100")
    with container.with_exposed_ports(9100).waiting_for(HttpWaitStrategy(9100, "/readyz")):
        address = f"{container.get_container_host_ip()}:{container.get_exposed_port(9100)}"
        with urlopen(f"http://{address}/metrics") as page:
            assert b"\ncogfront_slots 1.0\n" in page.read()
        container.get_wrapped_container().stop(timeout=30)
        assert container.get_wrapped_container().wait()["StatusCode"] == 0
        events = {line["event"]: line for line in map(json.loads, container.get_logs()[1].splitlines())}
    assert (events["listening"]["model"], events["listening"]["address"]) == (model, "127.0.0.1:50051")
    assert "stopped" in events
