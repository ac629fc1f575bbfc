import os
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from deploy.tests.target import ROOT, Target, run

_TARGET = pytest.StashKey[Target]()


def pytest_configure(config):
    config.stash[_TARGET] = Target.claim()


@pytest.fixture(scope="session")
def target(pytestconfig):
    return pytestconfig.stash[_TARGET]


def build(name, context, *options):
    """The tag comes from the contents, so a node can never run an older build by mistake."""
    with tempfile.TemporaryDirectory() as scratch:
        id_file = Path(scratch, "id")
        run("docker", "build", "--iidfile", id_file, *options, context)
        image_id = id_file.read_text()
    tag = f"{os.environ.get('DEPLOY_REGISTRY') or 'localhost'}/{name}-test:{image_id[-12:]}"
    run("docker", "tag", image_id, tag)
    return tag


@pytest.fixture(scope="session")
def images():
    options = ["--file", ROOT / "deploy/Dockerfile"]
    if base := os.environ.get("DEPLOY_BASE"):
        options.append(f"--build-arg=BASE={base}")
    cogfront = build("cogfront", ROOT, *options, "--target=cogfront")
    return SimpleNamespace(
        cogfront=cogfront,
        tower=build("cogfront-tower", ROOT, *options, "--target=tower"),
        lab=build("cogfront-lab", ROOT / "deploy/lab", f"--build-arg=BASE={cogfront}"),
        nats=os.environ.get("DEPLOY_NATS_IMAGE"),
    )


@pytest.fixture(scope="module")
def deploy(tmp_path_factory):
    """A copy of deploy/ with secrets of its own, so that the user's are neither read nor changed."""
    folder = tmp_path_factory.mktemp("copy") / "deploy"
    unwanted = shutil.ignore_patterns("secrets", "wheels", "tests", ".env", "credentials.toml", "ca.crt")
    shutil.copytree(ROOT / "deploy", folder, ignore=unwanted)
    run(folder / "make-secrets")
    return folder
