"""The Compose file, as shipped."""

import os
import secrets
import shlex
from types import SimpleNamespace

import pytest

from cogfront_models import BUNDLED
from deploy.tests.desk import Desk
from deploy.tests.target import run


@pytest.fixture(scope="module")
def stack(target, images, deploy):
    if not target.docker_host.startswith("unix://"):
        pytest.skip("Compose mounts its secrets from this machine, which a remote engine cannot")
    project = f"cogfront-test-{secrets.token_hex(4)}"
    settings = {
        "COGFRONT_IMAGE": images.cogfront,
        "COGFRONT_TOWER_IMAGE": images.tower,
        "COGFRONT_NATS_IMAGE": images.nats or "",
        "COGFRONT_PUBLISH": "127.0.0.1:",
    }

    def compose(*arguments):
        program = shlex.split(os.environ.get("DEPLOY_COMPOSE") or "docker compose")
        return run(*program, "-p", project, "-f", deploy / "compose.yaml", *arguments, env=os.environ | settings).stdout

    desk = f"{project}-desk"
    try:
        compose("up", "--detach", "--wait")
        run("docker", "run", "-d", "--name", desk, f"--net={project}_inside", "--entrypoint=sleep", images.tower, "1d")
        yield SimpleNamespace(compose=compose, desk=Desk(["docker", "exec", "-i", desk], deploy / "secrets"))
    finally:
        run("docker", "rm", "--force", desk, check=False)
        compose("down", "--volumes", "--timeout=5")


def test_every_bundled_model_is_offered_at_the_published_port(stack, deploy):
    stack.desk.await_workers(BUNDLED)
    url = "tls://" + stack.compose("port", "nats", "4222").strip()
    login = ["--credentials", deploy / "secrets/organiser.toml"]
    trust = ["--tls-ca", deploy / "secrets/ca.crt"]
    assert "tower" in run("cogfront", "models", "--nats", url, *login, *trust).stdout
    assert "refused the login" in run("cogfront", "models", "--nats", url, *trust, check=False).stderr


@pytest.mark.parametrize("study", ["five-four", "tower"])
def test_a_study_equals_the_local_one_and_outlives_the_containers(stack, study):
    stack.compose("up", "--detach", "--scale=tower=2")
    stack.desk.ask("run", study, "--as", study, "--out", f"served/{study}")
    stack.compose("up", "--detach", "--force-recreate", "--wait", "aggregator")
    stack.desk.ask("fetch", study, "--out", f"fetched/{study}")
    local = stack.desk.local_front(study)
    assert stack.desk.front(f"served/{study}") == local
    assert stack.desk.front(f"fetched/{study}") == local


def test_a_lab_is_added_as_the_docs_say(stack, deploy, images):
    folder = deploy / "secrets"
    run("cogfront", "access", "add", folder, "smith")
    run("chmod", "a+r", folder / "accounts.conf")
    stack.compose("up", "--detach", "--force-recreate", "nats")
    url = "tls://" + stack.compose("port", "nats", "4222").strip()
    mounts = [f"--volume={folder / name}:/{name}:ro" for name in ("lab-smith.toml", "ca.crt")]
    worker = ["worker", "/model/model.py", "--nats", url, "--credentials=/lab-smith.toml", "--tls-ca=/ca.crt"]
    started = run("docker", "run", "-d", "--net=host", f"--user={os.getuid()}", *mounts, images.lab, *worker)
    try:
        stack.desk.await_workers(["smith/mine"])
    finally:
        run("docker", "rm", "--force", started.stdout.strip())
