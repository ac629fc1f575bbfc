"""The scripts in deploy/, and the guard on `make test-deploy`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography import x509

ROOT = Path(__file__).parents[2]
PATH = f"{Path(sys.executable).parent}:{os.environ['PATH']}"


def run(*command, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DEPLOY_")}
    return subprocess.run(command, env=inherited | {"PATH": PATH} | variables, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture
def make_secrets(tmp_path):
    return shutil.copy(ROOT / "deploy/make-secrets", tmp_path)


def test_secrets_are_private_and_renewal_changes_only_the_certificate(make_secrets, tmp_path):
    folder = tmp_path / "secrets"
    assert run(make_secrets).returncode == 0
    first = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert run(make_secrets, "nats.example.org", "192.0.2.7").returncode == 0
    assert {path.name for path in folder.iterdir() if first.get(path.name) != path.read_bytes()} == {
        "tls.crt",
        "tls.key",
    }
    assert not any(path.stat().st_mode & 0o77 for path in (folder, folder / "ca.key", folder / "organiser.toml"))

    verified = run("openssl", "verify", "-x509_strict", "-CAfile", folder / "ca.crt", folder / "tls.crt")
    assert verified.returncode == 0, verified.stderr
    certificate = x509.load_pem_x509_certificate((folder / "tls.crt").read_bytes())
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert {"nats", "nats.cogfront.svc", "nats.example.org"} <= set(names.get_values_for_type(x509.DNSName))
    assert "192.0.2.7" in map(str, names.get_values_for_type(x509.IPAddress))


@pytest.mark.parametrize("host", ["nats.example.org:4222", "tls://nats.example.org:4222", "a,DNS:b", "", "--help"])
def test_a_bad_host_is_refused_before_anything_is_made(make_secrets, tmp_path, host):
    done = run(make_secrets, host)
    assert (done.returncode, "is not a host" in done.stderr) == (2, True)
    assert not (tmp_path / "secrets").exists()


def test_git_ignores_secrets():
    paths = ["deploy/secrets/organiser.toml", "deploy/lab/credentials.toml"]
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    assert run("git", "check-ignore", *paths).stdout.split() == paths


def test_the_deployment_tests_refuse_the_current_context(tmp_path):
    (kubeconfig := tmp_path / "config").touch()
    current = {"DOCKER_HOST": f"unix://{tmp_path}/docker.sock", "KUBECONFIG": str(kubeconfig)}
    done = run(sys.executable, "-m", "pytest", "deploy/tests", "--collect-only", **current)
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert all(f"DEPLOY_{name}" in done.stderr for name in ("DOCKER_HOST", "KUBECONFIG", "CONTEXT"))


def test_the_slurm_script_becomes_the_worker_so_that_the_signal_reaches_it(tmp_path):
    (stand_in := tmp_path / "cogfront").write_text('#!/bin/sh\necho $PPID "$@"')
    stand_in.chmod(0o755)
    done = run("sh", "deploy/worker.sbatch", "mine.toml", PATH=f"{tmp_path}:{PATH}", SLURM_CPUS_PER_TASK="3")
    assert done.stdout == f"{os.getpid()} worker --slots 3 --drain 240 mine.toml\n"
