"""How far a running study has got."""

from dataclasses import dataclass
from typing import Literal

Stage = Literal["starting", "searching", "confirming", "done", "stopped"]


@dataclass(frozen=True)
class TheoryStatus:
    theory: str
    model: str
    stage: Stage
    evaluations: float  # done, with the finished part of the open rounds
    budget: int | None  # None: until it converges
    failed_runs: int
    tasks_out: int  # with the model's workers, or queued for them
    awaits_optimizer: bool
    problem: str  # why it stopped
    bad_input: bool
