"""The child process in which a local optimizer runs."""

from cogfront.search.optimizer import Optimizer
from cogfront_adapter.python_child import answer_parent
from cogfront_proto.v1.search_pb2 import Step

if __name__ == "__main__":
    optimizer = Optimizer()
    answer_parent(lambda message: optimizer.step(Step.FromString(message)).SerializeToString())
