"""Turns outcomes into regrets, tables and the convergence plot."""

import functools
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from benchmarks.search.peers import EVOLUTIONARY, MODEL_BASED
from benchmarks.search.trials import AUTO, LADDER, LONG_BUDGET, SHORT_BUDGET, Outcome, problems, weights

SLOW_EVALUATION_SECONDS = 0.05
Rows = list[list[str]]


class Results:
    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self._runs: dict[tuple[str, str], dict[int, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
        for outcome in outcomes:
            self._runs[outcome.problem, outcome.optimiser][outcome.budget].append(outcome)
        self.names = [name for name in problems() if (name, AUTO) in self._runs]
        seen = {name: np.vstack([one.true_scores for one in outcomes if one.problem == name]) for name in self.names}
        self._best = {name: (weights(name) @ scores.T).min(axis=1) for name, scores in seen.items()}

    def regret(self, name: str, optimiser: str, budget: int) -> float:
        """The median over seeds of the mean over weightings of how far its pick is above the best known."""
        excess = [
            (weights(name) * one.true_scores).sum(axis=1) - self._best[name]
            for one in self._runs[name, optimiser][budget]
        ]
        return float(np.median(np.mean(excess, axis=1)))

    def seconds(self, name: str, optimiser: str, budget: int) -> float:
        return float(np.median([one.seconds for one in self._runs[name, optimiser][budget]]))

    def best_peer(self, name: str, among: Collection[str], budget: int) -> tuple[float, str, int]:
        """Its regret, its name, and the evaluations that it got through."""
        reached = {
            peer: max(n for n in self._runs[name, peer] if n <= budget) for peer in among if (name, peer) in self._runs
        }
        return min((self.regret(name, peer, n), peer, n) for peer, n in reached.items())

    def needed(self, name: str, regret: float) -> int | None:
        """The first budget on the ladder from which `auto` is never worse."""
        worse = [index for index, budget in enumerate(LADDER) if self.regret(name, AUTO, budget) > regret]
        return (*LADDER, None)[max(worse, default=-1) + 1]

    def savings(self) -> Rows:
        rows = [
            [
                "Problem",
                "Best at 10,000",
                "Regret",
                "`auto` needs",
                "Saving",
                "Best at 300",
                "Regret",
                "`auto` needs",
                "Saving",
            ]
        ]
        savings: list[list[float]] = []
        for name in (name for name in self.names if not problems()[name].rugged):
            rows.append([_label(name)])
            savings.append([])
            for among, budget in ((EVOLUTIONARY, LONG_BUDGET), (MODEL_BASED, SHORT_BUDGET)):
                regret, peer, reached = self.best_peer(name, among, budget)
                needed = self.needed(name, regret)
                savings[-1].append(reached / (needed or np.inf))
                stopped = f" (stopped at {reached})" * (reached < budget)
                rows[-1] += [
                    peer + stopped,
                    f"{regret:.3f}",
                    f"{needed:,}" if needed else "more",
                    f"{savings[-1][-1]:.1f}×",
                ]
        long, short = np.prod(savings, axis=0) ** (1 / len(savings))
        return [*rows, ["geometric mean", "", "", "", f"{long:.0f}×", "", "", "", f"{short:.1f}×"]]

    def rugged(self) -> Rows:
        rows = [["Problem", "Budget", "Best peer", "Its regret", "`auto`'s regret"]]
        for name in (name for name in self.names if problems()[name].rugged):
            for budget in (SHORT_BUDGET, 1000, LONG_BUDGET):
                regret, peer, _ = self.best_peer(name, EVOLUTIONARY | MODEL_BASED, budget)
                rows.append(
                    [_label(name), f"{budget:,}", peer, f"{regret:.3f}", f"{self.regret(name, AUTO, budget):.3f}"]
                )
        return rows

    def times(self) -> Rows:
        rows = [
            [
                "Problem",
                "Peer, s",
                "`auto`, s",
                "Ratio",
                "Ratio at 50 ms an evaluation",
                "Own time, first 1,000",
                "After",
            ]
        ]
        for name in self.names:
            regret, peer, budget = self.best_peer(name, EVOLUTIONARY, LONG_BUDGET)
            theirs, cells = self.seconds(name, peer, budget), ["", "", ""]
            if needed := self.needed(name, regret):
                ours = self.seconds(name, AUTO, needed)
                slow = (ours + SLOW_EVALUATION_SECONDS * needed) / (theirs + SLOW_EVALUATION_SECONDS * budget)
                cells = [f"{ours:.2f}", f"{ours / theirs:.2f}", f"{slow:.3f}"]
            early, late = np.median([one[-2:] for one in self._runs[name, AUTO][LONG_BUDGET]], axis=0)
            rows.append([_label(name), f"{theirs:.2f}", *cells, f"{1e3 * early:.1f} ms", f"{1e6 * late:.0f} µs"])
        return rows

    def plot(self, path: Path) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(13, 5.6), layout="constrained")
        colours = ["#000000", "#0072B2", "#56B4E9", "#009E73", "#D55E00", "#CC79A7"]
        for axes, name in zip(figure.subplots(2, 5, sharex=True).flat, self.names, strict=False):
            for optimiser, colour in zip((AUTO, *EVOLUTIONARY, *MODEL_BASED), colours, strict=True):
                budgets = sorted(self._runs.get((name, optimiser), ()))
                regrets = np.maximum(list(map(functools.partial(self.regret, name, optimiser), budgets)), 1e-4)
                axes.loglog(
                    budgets, regrets, ".-", color=colour, label=optimiser, linewidth=2 if optimiser == AUTO else 1
                )
            axes.set_title(_label(name), fontsize=10)
        figure.supxlabel("evaluations")
        figure.supylabel("median regret")
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
        figure.savefig(path, dpi=90)


def _label(name: str) -> str:
    problem = problems()[name]
    return name + " (noisy)" * problem.plan.stochastic + " †" * (not problem.tuned_on)
