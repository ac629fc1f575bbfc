"""Finds the experiment in a task, which crosses NATS once and then goes by its id."""

from cogfront_proto.v1.fitness_pb2 import Experiment
from cogfront_proto.v1.worker_pb2 import Task


def experiment_of(task: Task) -> Experiment | None:
    request = task.describe if task.HasField("describe") else task.evaluate
    return request.experiment if request.HasField("experiment") else None
