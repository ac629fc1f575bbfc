import pytest
from services.cluster import Cluster, Processes, cogfront


class Local:
    """Runs the real command. Its counterpart below differs only in what it starts and in one option."""

    def __init__(self, processes):
        self.processes = processes

    def offer(self, *models, slots=2):
        self.options = [f"--workers={slots}"]

    def run(self, study, out="out", status=0):
        return cogfront("run", study, "--out", study.parent / out, *self.options, status=status)

    def start(self, study):
        return self.processes.cogfront("run", study, "--out", study.parent / "out", *self.options)

    def record_writer(self, command):
        return command

    def store(self, study):
        return study.parent / "out"


class Nats(Local):
    def offer(self, *models, slots=2):
        self.options = self.processes.options()
        for model in models:
            self.processes.worker(model, slots=slots)

    def record_writer(self, command):
        return self.processes.aggregator

    def store(self, study):
        return self.processes.store / (study.parent / "out" / "submitted.txt").read_text().strip()


@pytest.fixture(scope="package")
def plain_cluster(tmp_path_factory):
    """`nats-server -js`, with no credentials."""
    with Cluster(tmp_path_factory.mktemp("cluster"), patience=5) as cluster:
        yield cluster.start_services()


@pytest.fixture(params=["local", "nats"])
def carrier(request, tmp_path):
    if request.param == "local":
        with Processes(tmp_path / "logs") as processes:
            yield Local(processes)
        return
    cluster = request.getfixturevalue("plain_cluster")
    services = len(cluster.started)
    yield Nats(cluster)
    cluster.end_since(services)
