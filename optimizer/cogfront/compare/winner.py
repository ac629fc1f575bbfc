"""Names the winner of one fit, and the genotype that stands for each theory."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from cogfront.report.findings import TheoryFindings, load_findings
from cogfront.report.information import Information, information, likelihood_sets
from cogfront.report.margin import STANDARD_ERRORS
from cogfront.report.verdict import judge
from cogfront_adapter.parameters import Option

RULES = {
    "simplest": "the theory with the fewest free parameters among those within noise of the best fit",
    "bic": "the theory with the lowest BIC",
    "verdict": "the one theory that the verdict does not eliminate",
}
_BIC_TOLERANCE = 0.02  # for an imperfect search: a likelihood ratio of 1.01


class Fitted:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.findings = findings = load_findings(folder)
        self.theories = {theory.name: theory for theory in findings.scored}
        sets = likelihood_sets(findings.study)
        found = {one.name: information(findings.study, one, sets[0]) for one in findings.scored} if sets else {}
        self.information = {name: one for name, one in found.items() if isinstance(one, Information)}
        self._withheld = {name: one for name, one in found.items() if isinstance(one, str)}

    @property
    def rule(self) -> str:
        if any(criterion.counts_parameters for criterion in self.findings.study.criteria):
            return "simplest"
        return "bic" if self.information else "verdict"

    @cached_property
    def winners(self) -> list[str]:
        """Several are a tie."""
        if self.rule == "bic":
            best = min(self.information.values(), key=lambda one: one.bic)
            return [name for name, one in self.information.items() if one.bic - best.bic <= _bic_noise(one, best)]
        verdict = judge(self.findings)
        if self.rule == "simplest":
            return verdict.simplest or []
        return [name for name, one in verdict.theories.items() if one.outcome != "eliminated"]

    def member(self, theory: str) -> int:
        """The likeliest, or else the compromise. Held-out data play no part in either."""
        return self.information[theory].member if theory in self.information else self.theories[theory].compromise

    def parameters(self, theory: str, member: int | None = None) -> dict[str, Option]:
        own = self.theories[theory]
        assert own.plan
        return own.plan.space.shown(own.front.genotypes[self.member(theory) if member is None else member])

    def troubles(self) -> list[str]:
        lines = [line for theory in self.findings.theories if (line := _trouble(theory))]
        if self.rule == "bic":
            lines += [f"{name} has no BIC and cannot win, because {why}" for name, why in self._withheld.items()]
        return lines


def _bic_noise(one: Information, other: Information) -> float:
    error = 2 * math.hypot(one.error, other.error)
    return _BIC_TOLERANCE + (0 if math.isnan(error) else STANDARD_ERRORS * error)


def _trouble(theory: TheoryFindings) -> str:
    if theory.stopped:
        return f"{theory.name} stopped ({theory.stopped.splitlines()[0].rstrip('.')})"
    if not theory.finished:
        return f"{theory.name} has not finished"
    if not len(theory.front):
        return f"{theory.name} has no score"
    return "" if theory.converged else f"{theory.name} was still improving, so a higher budget may help it"


def troubles_of(fits: Iterable[Fitted]) -> list[str]:
    """Each kind once, with how often it came up."""
    each = [fit.troubles() for fit in fits]
    counts = Counter(line for lines in each for line in lines)
    return [f"In {count} of {len(each)} fits, {line}." for line, count in counts.most_common(20)]


def stopped_in(fits: Iterable[Fitted]) -> list[str]:
    """The first reason for each theory."""
    reasons: dict[str, str] = {}
    for fit in fits:
        for theory in (theory for theory in fit.findings.theories if theory.stopped):
            reasons.setdefault(theory.name, f"{theory.name} stopped in {fit.folder}: {theory.stopped}")
    return list(reasons.values())
