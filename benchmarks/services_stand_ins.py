"""The `cogfront` command, with two parts swapped so that services.py measures the carrier alone.

The optimizer draws genotypes uniformly, as the peers do. The worker claims that each task took a second, so that the
aggregator sends every run in a task of its own.
"""

import numpy as np

from cogfront.carriers.nats import optimizer_service
from cogfront.cli import main
from cogfront.search.method import Problem
from cogfront_adapter.perform import perform
from cogfront_adapter.service import shift
from cogfront_proto.arrays import pack
from cogfront_proto.v1 import search_pb2 as pb

OPEN_ROUNDS = 3


class UniformSearch:
    def __init__(self):
        self._searches = {}
        self._rng = np.random.default_rng(1)

    def step(self, step):
        proposal = pb.Proposal(search=step.search, position=step.position + len(step.events))
        if step.problem_json:
            assert proposal.position == 1, "this search keeps no checkpoint"
            self._searches[step.study] = Problem.model_validate_json(step.problem_json).plans[0], step.events[0].budget
        plan, left = self._searches[step.study]
        for _ in range(OPEN_ROUNDS if step.problem_json else 1):
            if count := min(left, max(1000, min(50 * plan.batch_size, 10_000))):
                genotypes = pack(plan.space.genotypes(plan.space.sample(self._rng, count)))
                seeds = pack(np.zeros(count, np.int64))
                batch = pb.Batch(
                    theory=plan.theory, stream=pb.STREAM_SEARCH, genotypes=genotypes, runs=1, first_seed=seeds
                )
                proposal.rounds.add(batches=[batch])
                left -= count
        self._searches[step.study] = plan, left
        return proposal

    def close(self):
        pass


def perform_as_if_slow(*arguments):
    result = perform(*arguments)
    result.seconds = 1
    return result


if __name__ == "__main__":
    optimizer_service.OptimizerChild = UniformSearch
    shift.perform = perform_as_if_slow
    main()
