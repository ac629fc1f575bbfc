"""One line that says how far a set of fits has got."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from cogfront.aggregator.status import TheoryStatus
from cogfront.carriers.local.carrier import Job


class FitCounter:
    """A terminal or notebook has the line rewritten. A log gets it now and then."""

    def __init__(self, fits: int) -> None:
        self._fits = fits
        self._evaluations: dict[Path, float] = {}
        self._done: set[Path] = set()
        self._awaited: set[str] = set()
        self._live = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._pause = 0.5 if self._live else 30
        self._next = time.monotonic() + self._pause
        self._shown = False

    def watch(self, job: Job, theories: Sequence[TheoryStatus], awaited: Sequence[str]) -> None:
        self._evaluations[job.folder] = sum(theory.evaluations for theory in theories)
        if theories and all(theory.stage in ("done", "stopped") for theory in theories):
            self._done.add(job.folder)
        for what in sorted(set(awaited) - self._awaited):
            print("\n" * (self._live and self._shown) + f"Waiting for {what}.", file=sys.stderr, flush=True)
        self._awaited.update(awaited)
        if time.monotonic() >= self._next:
            self._show("" if self._live else "\n")

    def _show(self, end: str) -> None:
        self._next, self._shown = time.monotonic() + self._pause, True
        line = f"{len(self._done):,} of {self._fits:,} fits done, {sum(self._evaluations.values()):,.0f} evaluations"
        print("\r" * self._live + line, end=end, file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            self._show("\n")
