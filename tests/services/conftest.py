import pytest
import trustme
from services.cluster import Cluster, Processes


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """The files of an authority, a certificate for loopback, and its key."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    issued = authority.issue_cert("127.0.0.1", "localhost")
    files = folder / "ca.pem", folder / "cert.pem", folder / "key.pem"
    for blob, path in zip((authority.cert_pem, issued.cert_chain_pems[0], issued.private_key_pem), files, strict=True):
        blob.write_to_path(path)
    return files


@pytest.fixture(scope="package")
def shared_cluster(tmp_path_factory, certificates):
    with Cluster(tmp_path_factory.mktemp("cluster"), labs=["smith", "jones"], tls=certificates) as cluster:
        cluster.start_services().aggregator.says("broker connected", times=2)
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    """A deployment as docs/access.md has it, with accounts and TLS. Only its services outlast a test."""
    services = len(shared_cluster.started)
    yield shared_cluster
    shared_cluster.end_since(services)
    assert all(process.alive for process in shared_cluster.started)
    assert "Traceback" not in shared_cluster.aggregator.output


@pytest.fixture
def service(cluster):
    with cluster.service() as service:
        yield service


@pytest.fixture
def processes(tmp_path):
    with Processes(tmp_path / "logs") as processes:
        yield processes
