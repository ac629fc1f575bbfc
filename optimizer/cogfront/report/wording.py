"""The verdict and its warnings in plain words, for the terminal and the report alike."""

import math
from collections.abc import Sequence

from cogfront.report.findings import Best, Findings, TheoryFindings
from cogfront.report.margin import TOLERANCE
from cogfront.report.verdict import TheoryVerdict, Verdict


def listed(names: Sequence[str], most: int = 6) -> str:
    shown = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else list(names)
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def score_text(best: Best | None) -> str:
    if best is None:
        return "n/a"
    digits = f"{best.score:.4g}" if abs(best.score) < 100 else f"{best.score:.1f}"
    return digits + (f" ± {best.error:.2g}" if best.error > 1e-12 else "")


def headline(verdict: Verdict) -> str:
    if not verdict.theories:
        return "No theory has a score."
    if verdict.simplest:
        wins = "wins: it has" if len(verdict.simplest) == 1 else "tie: they have"
        return f"{listed(verdict.simplest)} {wins} the fewest free parameters of those within noise of the best fit."
    survivors = [name for name, one in verdict.theories.items() if one.outcome == "survives"]
    tied = [name for name, one in verdict.theories.items() if one.outcome == "tied"]
    parts = [f"{listed(survivors)} {'survives' if len(survivors) == 1 else 'survive'}"] if survivors else []
    parts += [f"{listed(tied)} are tied"] if tied else []
    return "; ".join(parts) + "." if parts else "The theories cannot be told apart at this budget."


def sentence(one: TheoryVerdict, verdict: Verdict) -> str:
    """What became of one theory, how surely, and on which criteria."""
    if len(verdict.theories) == 1:
        return f"{one.name} is the only theory with a score."
    margin = one.margin
    size = f"{margin.value:z.1%}" + (f" ± {margin.error:.1%}" if margin.error >= 0.0005 else "")
    in_a_gap = margin.value > TOLERANCE and margin.firm < margin.value - 0.005 * (1 + margin.value)
    gaps = f", or {max(margin.firm, 0):.1%} allowing for gaps in the others' fronts" * in_a_gap
    evidence = f"margin {size}{gaps}; above the {TOLERANCE:.0%} tolerance with probability {margin.probability:.2f}"
    if math.isinf(margin.value):
        evidence = "no other theory predicts all that it does"
    elif margin.firm > 100:
        evidence = "by a margin too wide to doubt"
    remedy = "A larger budget would narrow the error."
    if in_a_gap and margin.firm <= TOLERANCE:
        remedy = "Fewer criteria at a time would leave smaller gaps."
    opening = {
        "survives": f"survives: the front would be worse without it ({evidence}).",
        "tied": f"is tied with {listed(one.tied_with)}: the front needs one of them ({evidence}).",
        "undecided": f"is undecided ({evidence}). {remedy}",
        "eliminated": f"is not needed: others do as well or better everywhere ({evidence}).",
    }[one.outcome]
    alone = [criterion for criterion, leaders in verdict.leaders.items() if leaders == [one.name]]
    shared = [criterion for criterion, leaders in verdict.leaders.items() if one.name in leaders and len(leaders) > 1]
    best = f" It is best on {listed(alone)}." if alone else ""
    return f"{one.name} {opening}{best}" + (f" It ties for best on {listed(shared)}." if shared else "")


def warnings(findings: Findings) -> list[str]:
    lines = []
    for theory in findings.theories:
        if theory.stopped:
            lines.append(f"{theory.name} stopped: {theory.stopped.splitlines()[0]}")
        elif not theory.finished:
            flattered = " Its scores are not yet confirmed on fresh seeds, and flatter it." * theory.provisional
            lines.append(f"{theory.name} has not finished.{flattered}")
        elif not len(theory.front):
            lines.append(f"{theory.name} is on no front: none of its best genotypes got a score on fresh seeds.")
        elif not theory.converged:
            lines.append(f"{theory.name} has not converged: it was still improving. Raise the budget and run again.")
        if len(theory.front) and (bounds := _at_bounds(theory, theory.compromise)):
            lines.append(f"{theory.name} fits best at a bound, with {listed(bounds)}. A wider range may fit better.")
    return lines


def _at_bounds(theory: TheoryFindings, member: int) -> list[str]:
    assert theory.plan
    space = theory.plan.space
    point = space.points(theory.front.genotypes[[member]])[0]
    shown = space.shown(theory.front.genotypes[member])
    return [
        f"{gene.columns[0]} = {shown[gene.columns[0]]:.4g}"
        for gene, part in space.free
        if not (gene.simplex or gene.choices) and gene.levels > 2 and not 0.001 < point[part.start] < 0.999
    ]
