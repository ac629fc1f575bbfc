"""How much worse a front would be without one theory: the epsilon indicator (Zitzler et al. 2003).

Scores come as logarithms, so that a difference is a ratio.
"""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cogfront_proto.arrays import Floats, Integers

TOLERANCE = 0.02
STANDARD_ERRORS = 2
LACKING = 1e6  # stands in for a criterion that a model cannot be scored on

_OPPONENTS = 8
_RESAMPLED_MEMBERS = 8
_GAP_ALLOWANCE = 1.5
_LARGEST_LOGARITHM = 30


class LogFront:
    def __init__(self, scores: Floats, resamples: Floats | None, *, complete: bool, converged: bool = True) -> None:
        """`resamples` is members x resamples x criteria. A complete front comes from trying every genotype."""
        self.scores = scores
        self.resamples = scores[:, None] if resamples is None else resamples
        self.doubt = 3 * self.resamples.std(axis=1)
        self._complete = complete
        self.converged = converged

    @cached_property
    def widest_gap(self) -> float:
        """The largest lead of a member over the rest of its own front. A rival can lead by as much just by luck."""
        if self._complete or len(self.scores) == 1:
            return 0.0
        leads = _leads(self.scores, self.scores)
        np.fill_diagonal(leads, np.inf)
        return float(leads.min(axis=1).max())


class Margin(NamedTuple):
    """As fractions of a score."""

    value: float  # infinite if no rival can be scored on some criterion
    error: float
    firm: float  # what is left after allowing for the gaps in the rivals' fronts
    probability: float  # that the firm margin is truly above the tolerance
    clear: bool  # it is, beyond reasonable noise
    possible: bool  # the margin may be above the tolerance


class _Duel(NamedTuple):
    """Each of one front's members against another front."""

    leads: Floats
    firm_leads: Floats
    opponents: Integers


class Contest:
    def __init__(self, fronts: Mapping[str, LogFront]) -> None:
        self._fronts = fronts
        self._duels: dict[tuple[str, str], _Duel] = {}

    def margin(self, name: str, over: Collection[str]) -> Margin:
        """The most by which a member of one front beats, on some criterion, every member of the others."""
        duels = {rival: self._duel(name, rival) for rival in self._fronts if rival in over and rival != name}
        if not duels or (leads := np.min([duel.leads for duel in duels.values()], axis=0)).max() > LACKING / 2:
            return Margin(np.inf, 0, np.inf, 1, clear=True, possible=True)
        firm_leads = np.min([duel.firm_leads for duel in duels.values()], axis=0)
        value, firm = float(leads.max()), float(firm_leads.max())
        shifts, firm_shifts = (self._shifts(name, duels, ranking) for ranking in (leads, firm_leads))
        tolerance = np.log1p(TOLERANCE)
        ratio, firm_ratio = np.exp(np.minimum([value, firm], _LARGEST_LOGARITHM)).tolist()
        return Margin(
            value=ratio - 1,
            error=ratio * float(shifts.std()),
            firm=firm_ratio - 1,
            probability=float((firm + firm_shifts > tolerance).mean()),
            clear=bool(firm > tolerance + STANDARD_ERRORS * firm_shifts.std()),
            possible=bool(value + STANDARD_ERRORS * shifts.std() > tolerance),
        )

    def _shifts(self, name: str, duels: Mapping[str, _Duel], ranking: Floats) -> Floats:
        """How far the best of `ranking` moves in each resample."""
        top = np.argsort(-ranking, kind="stable")[:_RESAMPLED_MEMBERS]
        own, lead = self._fronts[name].resamples[top, None], np.array(np.inf)
        for rival, duel in duels.items():
            lead = np.minimum(lead, (self._fronts[rival].resamples[duel.opponents[top]] - own).max(axis=3).min(axis=1))
        observed = np.min([duel.leads[top] for duel in duels.values()], axis=0)
        best = (lead + (ranking[top] - observed)[:, None]).max(axis=0)
        shifts: Floats = best - best.mean()
        return shifts

    def _duel(self, name: str, rival_name: str) -> _Duel:
        if (name, rival_name) not in self._duels:
            own, rival = self._fronts[name], self._fronts[rival_name]
            table = _leads(own.scores, rival.scores)
            opponents = _least(table)
            leads = np.take_along_axis(table, opponents, axis=1).min(axis=1)
            # A converged search has found each criterion's optimum, so a lead over all of them at once is no gap.
            beyond = (rival.scores.min(axis=0) - own.scores).max(axis=1) if rival.converged else -np.inf
            firm_leads = np.maximum(beyond, leads - _GAP_ALLOWANCE * rival.widest_gap)
            if own.doubt.any() or rival.doubt.any():
                # Where opponents tie, those that would still hold after an unlucky draw are the ones that matter.
                opponents = np.hstack([opponents, _least(_leads(own.scores - own.doubt, rival.scores + rival.doubt))])
            self._duels[name, rival_name] = _Duel(leads, firm_leads, opponents)
        return self._duels[name, rival_name]


def _leads(own: Floats, rivals: Floats) -> Floats:
    """Own x rivals: the most by which one is better than the other on any criterion."""
    # Single precision and one criterion at a time keep the table in the cache. Centring keeps the precision.
    centre = np.minimum(own.min(axis=0), rivals.min(axis=0))
    first, second = (np.ascontiguousarray((scores - centre).T, np.float32) for scores in (own, rivals))
    leads = np.full((len(own), len(rivals)), -np.inf, np.float32)
    for ours, theirs in zip(first, second, strict=True):
        np.maximum(leads, theirs - ours[:, None], out=leads)
    return leads.astype(float)


def _least(table: Floats) -> Integers:
    return np.argpartition(table, min(_OPPONENTS, table.shape[1]) - 1, axis=1)[:, :_OPPONENTS]
