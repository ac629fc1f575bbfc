"""How much of a budget is kept back to confirm a stochastic theory's front on fresh seeds."""

import math

from cogfront.study.plan import Plan

LEAST_RUNS = 20  # for a standard error that can be trusted
_MOST_MEMBERS = 48
_SHARE = 0.15
_LARGEST_SHARE = 0.3
# Confirmation keeps every run's values, so it is bounded.
_MOST_RUNS = 40_000
_MOST_VALUES = 20_000_000


def reserve(plan: Plan, budget: int, criteria: int, cells: int) -> int:
    """In evaluations."""
    if not plan.stochastic:
        return 0
    one_member = math.ceil(LEAST_RUNS / plan.runs)
    for_the_corners = min(one_member * (criteria + 1), int(_LARGEST_SHARE * budget))
    share = min(int(_SHARE * budget), min(_MOST_RUNS, _MOST_VALUES // cells) // plan.runs)
    return max(share, for_the_corners, min(one_member, budget // 2), 1)


def members(plan: Plan, evaluations: int) -> int:
    """How many genotypes a reserve can confirm. A larger one buys both more members and more runs for each."""
    possible = evaluations // math.ceil(LEAST_RUNS / plan.runs)
    return max(1, min(possible, _MOST_MEMBERS, round(3 * math.sqrt(possible))))
