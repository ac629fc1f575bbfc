"""The Docker engine and the cluster that these tests were given. They never use any other."""

import json
import os
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
_REQUIRED = {
    "DEPLOY_DOCKER_HOST": "the Docker engine, such as unix:///var/run/docker.sock",
    "DEPLOY_KUBECONFIG": "the kubeconfig file of a disposable cluster",
    "DEPLOY_CONTEXT": "that cluster's context in the file",
    "DEPLOY_LOAD": "a command that gives the cluster an image, such as 'kind load docker-image' or 'docker push'",
}


def run(*command, check=True, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if check and done.returncode:
        pytest.fail(f"{shlex.join(done.args)}\n{done.stdout[-4000:]}{done.stderr[-4000:]}", pytrace=False)
    return done


def until(find, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.3)
    return found


@dataclass(frozen=True)
class Target:
    docker_host: str
    kubeconfig: str
    context: str
    load_command: str

    @classmethod
    def claim(cls):
        """Point this process and its children at the given target, or refuse to start."""
        if missing := [f"\n  {name}: {meaning}" for name, meaning in _REQUIRED.items() if not os.environ.get(name)]:
            raise pytest.UsageError(
                "These tests never use your current Docker or kubectl context. Set" + "".join(missing)
            )
        target = cls(*(os.environ[name] for name in _REQUIRED))
        if not Path(target.kubeconfig).is_file():
            raise pytest.UsageError(f"DEPLOY_KUBECONFIG: there is no file {target.kubeconfig}.")
        for name in [name for name in os.environ if name.startswith(("COGFRONT_", "COMPOSE_", "DOCKER_CONTEXT"))]:
            del os.environ[name]
        os.environ.update(DOCKER_HOST=target.docker_host, KUBECONFIG=str(Path(target.kubeconfig).resolve()))

        from testcontainers.core.config import testcontainers_config

        if testcontainers_config.tc_properties_get_tc_host() not in (None, target.docker_host):
            raise pytest.UsageError(
                "tc.host in ~/.testcontainers.properties would override DEPLOY_DOCKER_HOST. Remove it."
            )
        return target

    def kubectl_command(self, *arguments):
        return ["kubectl", "--kubeconfig", os.environ["KUBECONFIG"], "--context", self.context, *map(str, arguments)]

    def kubectl(self, *arguments, **options):
        return run(*self.kubectl_command(*arguments), **options)

    def get(self, namespace, kinds, *arguments):
        return json.loads(self.kubectl("-n", namespace, "get", kinds, "-o=json", *arguments).stdout)["items"]

    def load(self, *images):
        for image in images:
            run(*shlex.split(self.load_command), image)
