"""Answers steps for any number of searches. It holds nothing that the record cannot restore."""

from cogfront.search import state
from cogfront.search.driver import Driver
from cogfront.search.method import Problem
from cogfront_adapter.errors import InputError
from cogfront_proto.v1 import search_pb2 as pb

_MOST_HELD = 256


class Optimizer:
    def __init__(self) -> None:
        self._drivers: dict[tuple[str, str], Driver] = {}

    def step(self, step: pb.Step) -> pb.Proposal:
        proposal = pb.Proposal(study=step.study, search=step.search, position=step.position + len(step.events))
        driver = self._drivers.pop((step.study, step.search), None)
        try:
            if step.problem_json:
                driver = Driver(
                    Problem.model_validate_json(step.problem_json), step.checkpoint if step.position else None
                )
            if driver is None or driver.state.position != step.position:
                proposal.needs_state = True
                return proposal
            rounds = [driver.tell(event) for event in step.events]
        except Exception as error:  # one search's fault must not stop the others
            proposal.error = str(error) if isinstance(error, InputError) else f"the search failed: {error!r}"
            return proposal
        proposal.rounds.extend(rounds[-1] if rounds else [])
        finished = not driver.state.open_rounds
        proposal.converged = finished and driver.method.converged()
        if step.wants_checkpoint or finished:
            proposal.checkpoint.CopyFrom(state.save(driver.state))
        if not finished:
            self._drivers[step.study, step.search] = driver
        if len(self._drivers) > _MOST_HELD:
            del self._drivers[next(iter(self._drivers))]
        return proposal
