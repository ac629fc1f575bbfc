"""The live display of a running study."""

import time
from collections.abc import Sequence
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from cogfront.aggregator.status import TheoryStatus

_SECONDS_BETWEEN_LINES = 30


class StudyProgress:
    """A bar for each theory on a terminal. In a log, a line now and then, and whenever something is awaited."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[detail]}", markup=False),
            TimeElapsedColumn(),
            console=self._console,
            disable=not self._console.is_terminal,
        )
        self._tasks: dict[str, TaskID] = {}
        self._said: set[str] = set()
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._console.is_terminal:
            self._bars.stop()

    def show(self, theories: Sequence[TheoryStatus], awaited: Sequence[str]) -> None:
        """`awaited` names what the study is waiting for and cannot reach."""
        for status in theories:
            if status.theory not in self._tasks:
                self._tasks[status.theory] = self._bars.add_task(status.theory, total=status.budget, detail="")
            ended = status.stage in ("done", "stopped")
            total = status.evaluations if ended else status.budget
            self._bars.update(
                self._tasks[status.theory], completed=status.evaluations, total=total, detail=_detail(status)
            )
        news = [f"Waiting for {what}." for what in awaited]
        news += [f"{one.theory} has stopped: {one.problem}" for one in theories if one.problem and not one.bad_input]
        for line in news:
            if line not in self._said:
                self._console.print(line)
        self._said = set(news)
        if not self._console.is_terminal and time.monotonic() >= self._next_line:
            self._next_line += _SECONDS_BETWEEN_LINES
            self._console.print("; ".join(f"{status.theory}: {_detail(status)}" for status in theories))


def _detail(status: TheoryStatus) -> str:
    budget = f" of {status.budget:,}" if status.budget else ""
    failures = f", {status.failed_runs:,} runs failed" if status.failed_runs else ""
    return f"{status.stage}, {int(status.evaluations):,}{budget} evaluations{failures}"
