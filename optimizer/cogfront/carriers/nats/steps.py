"""Carries each search's steps to an optimizer, and keeps to the one that has the search in memory."""

import asyncio
import contextlib
from collections.abc import Callable
from weakref import WeakKeyDictionary

from cogfront.carriers.nats.hosted import HostedStudy
from cogfront_adapter.errors import CogfrontError, Unreachable
from cogfront_adapter.service import calls, subjects
from cogfront_adapter.service.lifetime import cancel_all
from cogfront_adapter.service.link import Link
from cogfront_proto.v1.search_pb2 import Proposal, Step

_RETRY_SECONDS = 0.2


class Steps:
    def __init__(self, link: Link, seconds: float, on_change: Callable[[], object]) -> None:
        """An optimizer that is silent for `seconds` is given up on."""
        self._link, self._seconds, self._on_change = link, seconds, on_change
        self._optimizers: WeakKeyDictionary[HostedStudy, dict[str, str]] = WeakKeyDictionary()
        self._carrying: set[asyncio.Task[None]] = set()
        self.no_optimizer = False

    def send(self, study: HostedStudy, step: Step) -> None:
        self._carrying.add(task := asyncio.create_task(self._carry(study, step)))
        task.add_done_callback(self._carrying.discard)

    async def close(self) -> None:
        await cancel_all(*self._carrying)

    async def _carry(self, study: HostedStudy, step: Step) -> None:
        optimizers = self._optimizers.setdefault(study, {})
        proposal = Proposal(search=step.search, position=step.position + len(step.events))
        with study.guarded():
            while step.search not in optimizers and not study.closed:
                with contextlib.suppress(Unreachable):
                    found = await calls.call(self._link, subjects.ANY_OPTIMIZER, b"", self._seconds)
                    optimizers[step.search] = subjects.optimizer(found.decode())
                self.no_optimizer = step.search not in optimizers
                await asyncio.sleep(_RETRY_SECONDS * self.no_optimizer)
            if study.closed:
                return
            try:
                answer = await calls.call(self._link, optimizers[step.search], step.SerializeToString(), self._seconds)
                proposal = Proposal.FromString(answer)
            except Unreachable:
                del optimizers[step.search]
                proposal.needs_state = True
                await asyncio.sleep(_RETRY_SECONDS)
            except CogfrontError as error:
                proposal.error = f"the search failed: {error}"
            if not study.closed:
                study.aggregator.on_proposal(proposal)
        self._on_change()
