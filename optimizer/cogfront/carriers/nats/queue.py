"""The tasks that are out with one version of one model, and the workers that offer it. It does no I/O."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from prometheus_client import Counter

from cogfront_adapter.grpc_options import WENT_AWAY
from cogfront_adapter.service.calls import PIECE_BYTES
from cogfront_adapter.service.subjects import ModelName
from cogfront_proto.experiments import experiment_of
from cogfront_proto.v1 import service_pb2 as pb
from cogfront_proto.v1.fitness_pb2 import Experiment
from cogfront_proto.v1.worker_pb2 import Problem, Result, Task

_REQUEUED = Counter("cogfront_requeued_tasks", "Tasks that were offered again.", ["reason"])
_MOST_TASKS_OUT = 10_000


class Order(NamedTuple):
    task: Task
    experiment: Experiment | None  # shared by all its tasks, unlike the task's own copy
    seconds: float  # a guess
    last_attempt: bool


class Customer(Protocol):
    """Whoever wants tasks done: a theory, or the organiser with a single one."""

    model: ModelName
    turn: float  # the worker time that it has had, on its queue's scale

    @property
    def version(self) -> str | None:
        """None: whichever is on offer."""

    @property
    def closed(self) -> bool: ...

    def take(self, slots: int) -> Order | None: ...

    def release(self, task_id: str) -> None: ...

    def pardon(self, task_id: str) -> None: ...

    def on_result(self, result: Result) -> bool: ...


class Timing(NamedTuple):
    patience: float

    @property
    def heartbeat(self) -> float:
        return min(1.0, self.patience / 5)

    @property
    def grace(self) -> float:
        """Long enough for any live worker to have spoken."""
        return 3 * self.heartbeat


@dataclass(eq=False)
class Ticket:
    customer: Customer
    task_id: str
    number: int  # its place in the queue
    seen_at: float  # when it was last known to be queued or held
    task: Task | None = None  # if too large for the queue
    experiment: Experiment | None = None
    worker: str = ""
    started: bool = False


@dataclass
class Presence:
    slots: int
    heard_at: float


@dataclass(eq=False)
class Queue:
    model: ModelName
    version: str
    workers: dict[str, Presence] = field(default_factory=dict)
    tickets: dict[str, Ticket] = field(default_factory=dict)
    slots: int = 0
    heard_at: float = 0
    connection: int = 0  # the connection on which its consumer was last known to exist
    sent: int = 0
    reached: int = 0  # tasks up to this number have left the broker, one way or another
    _turn: float = 0
    _fragile: bool = False  # whether a crash has ever taken several tasks with it

    @property
    def token(self) -> str:
        return hashlib.sha256(self.version.encode()).hexdigest()[:16]

    @property
    def room(self) -> int:
        """One task in each slot and one behind it keeps the workers busy, and a new study waits for only that one."""
        return min(2 * self.slots, _MOST_TASKS_OUT) - len(self.tickets)

    @property
    def held(self) -> int:
        return sum(bool(ticket.worker) for ticket in self.tickets.values())

    def fill(self, customers: list[Customer], now: float) -> list[bytes]:
        """Take tasks, from whoever has had least of the workers' time, and return what to publish."""
        assignments = []
        while customers and self.room > 0:
            customer = min(customers, key=lambda one: one.turn)
            if (order := customer.take(self.slots)) is None:
                customers.remove(customer)
                continue
            self._turn = max(self._turn, customer.turn)  # time spent idle earns no credit
            customer.turn = self._turn + order.seconds
            assignments.append(self._assign(customer, order, now))
        return assignments

    def _assign(self, customer: Customer, order: Order, now: float) -> bytes:
        task, name = order.task, task_name(order.task.study, order.task.id)
        if experiment := experiment_of(task):
            experiment.CopyFrom(Experiment(id=experiment.id))
        self.sent += 1
        ticket = self.tickets[name] = Ticket(customer, task.id, self.sent, now, experiment=order.experiment)
        assignment = pb.Assignment(name=name, alone=order.last_attempt and self._fragile, task=task)
        if len(message := assignment.SerializeToString()) <= PIECE_BYTES:
            return message
        ticket.task = task
        assignment.ClearField("task")
        return assignment.SerializeToString()

    def hear(self, worker: str, slots: int, now: float) -> None:
        self.slots += slots - (self.workers[worker].slots if worker in self.workers else 0)
        self.workers[worker], self.heard_at = Presence(slots, now), now

    def hold(self, ticket: Ticket, worker: str, now: float) -> None:
        if worker in self.workers and ticket.worker in ("", worker):
            ticket.worker, ticket.seen_at = worker, now
            self.reached = max(self.reached, ticket.number)

    def finish(self, name: str, result: Result) -> bool:
        self._fragile |= result.lost.reason == WENT_AWAY
        return self.tickets.pop(name).customer.on_result(result)

    def give_back(self, name: str, reason: str) -> None:
        ticket = self.tickets.pop(name)
        if not ticket.customer.closed:
            ticket.customer.release(ticket.task_id)
            _REQUEUED.labels(reason).inc()

    def dismiss(self, worker: str, *, died: bool) -> list[Ticket]:
        """Returns the tasks that count as lost."""
        lost = []
        if presence := self.workers.pop(worker, None):
            self.slots -= presence.slots
        for name, ticket in [item for item in self.tickets.items() if item[1].worker == worker]:
            if not (died and ticket.started):
                self.give_back(name, "returned")
                continue
            self._fragile = True
            lost.append(ticket)
            _REQUEUED.labels("worker died").inc()
            self.finish(name, Result(task_id=ticket.task_id, lost=Problem(reason="the worker died")))
        return lost

    def expire(self, now: float, timing: Timing) -> dict[str, list[Ticket]]:
        """Take back whatever has gone astray. Returns the workers that were taken for dead, with what they lost."""
        silent = [worker for worker, presence in self.workers.items() if now - presence.heard_at > timing.patience]
        dead = {worker: self.dismiss(worker, died=True) for worker in silent}
        for name, ticket in list(self.tickets.items()):
            if ticket.customer.closed:
                del self.tickets[name]
            elif ticket.worker:
                if self.workers[ticket.worker].heard_at - ticket.seen_at > timing.grace:  # it has let go
                    self.give_back(name, "returned")
            elif ticket.number > self.reached:
                ticket.seen_at = now
            elif now - ticket.seen_at > timing.grace:
                self.give_back(name, "lost in transit")
        return dead


def task_name(study: str, task_id: str) -> str:
    return f"{study}/{task_id}"
