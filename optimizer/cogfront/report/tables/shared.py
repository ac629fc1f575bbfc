"""Compares a theory that lacks some measure on the criteria that it shares.

On all the criteria it counts as infinitely bad where it is silent, so it can never dominate a rival.
"""

from dataclasses import replace

import numpy as np

from cogfront.aggregator.standing import Front
from cogfront.criteria.dominance import nondominated
from cogfront.report import wording
from cogfront.report.findings import Findings, TheoryFindings
from cogfront.report.tables.scores import best_scores_table
from cogfront.report.tables.table import Cell, Table
from cogfront.report.verdict import judge

MOST_TABLES = 6


def shared_criteria_tables(findings: Findings) -> list[Table]:
    """One for the criteria that all theories share, then one for each other set of criteria that a theory covers."""
    study = findings.study
    covered = {
        theory.name: frozenset(k for k in study.front_columns if np.isfinite(theory.front.scores[0, k]))
        for theory in findings.scored
    }
    everything = frozenset(study.front_columns)
    comparisons = []
    for columns in dict.fromkeys([everything.intersection(*covered.values()), *covered.values()]):
        theories = [theory for theory in findings.scored if columns <= covered[theory.name]]
        has_data = any(not study.criteria[column].counts_parameters for column in columns)
        if has_data and len(theories) > 1 and any(covered[theory.name] != columns for theory in theories):
            comparisons.append((theories, columns))
    tables = [_table(_restricted(findings, *comparison)) for comparison in comparisons[:MOST_TABLES]]
    if len(comparisons) > MOST_TABLES:
        tables[-1].caption += f" Only {MOST_TABLES} of the {len(comparisons)} sets of shared criteria are compared."
    return tables


def _restricted(findings: Findings, theories: list[TheoryFindings], shared: frozenset[int]) -> Findings:
    """The findings of a study with only these theories and criteria, and the held-out ones that all can predict."""
    predicted = [k for k in theories[0].held_out if not any(np.isinf(one.front.scores[0, k]) for one in theories)]
    columns = sorted([*shared, *predicted])
    study = findings.study.model_copy(update={"criteria": [findings.study.criteria[k] for k in columns]})
    restricted = []
    for theory in theories:
        own = theory.front.take(np.flatnonzero(nondominated(theory.front.scores[:, sorted(shared)])))
        scores, errors, resamples = (part[..., columns] for part in (own.scores, own.errors, own.resamples))
        front = Front(own.genotypes, scores, errors, own.completed, own.places, resamples)
        restricted.append(replace(theory, front=front, held_out=[columns.index(k) for k in predicted]))
    result = replace(findings, study=study, theories=restricted)
    result.mark_global_front()
    return result


def _table(findings: Findings) -> Table:
    verdict = judge(findings)
    table = best_scores_table(findings, verdict)
    outcomes = {name: one.outcome for name, one in verdict.theories.items()}
    for row in table.rows:
        del row["member"]  # it counts along a different front
        row["outcome"] = outcomes[str(row["theory"])]
    line = [Cell("verdict"), Cell(""), *(Cell(outcome, strong=outcome == "survives") for outcome in outcomes.values())]
    table.cells.append(line + [Cell("")] * (len(table.header) - len(line)))
    table.title = f"On the criteria shared by {wording.listed(list(outcomes))}"
    table.caption = (
        f"On these criteria alone: {wording.headline(verdict)} A theory that predicts more was searched on more, so "
        f"its front is the thinner here. {table.caption}"
    )
    return table
