import math
from dataclasses import replace

import numpy as np
import pytest
from report.studies import TIME, P, criterion, line_predictions, model, read_csv, study
from scipy import stats

from cogfront.report.information import information, likelihood_sets
from cogfront.study.space import Gene

OTHER = [0.1, 0.3, 0.5, 0.6, 0.6, 0.7, 0.9, 0.9]


def binomial(name, values=P, **more):
    return criterion(name, values, fit="binomial", n=[20] * len(values), **more)


def line_row(results, member):
    return [row for row in read_csv(results.folder / "front.csv") if row["theory"] == "line"][member - 1]


@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        ([criterion("sse", P)], []),
        ([criterion("sse", P), binomial("later", held_out=True)], []),
        ([binomial("a"), criterion("t", TIME, "time", "gaussian")], [[0, 1]]),
        ([binomial("early", P[:4]), binomial("late", P[:4], rows=range(4, 8))], [[0, 1]]),
        ([binomial("one group"), binomial("another", OTHER)], [[0, 1]]),
        ([binomial("a"), binomial("again")], [[0], [1]]),
        ([binomial("all"), binomial("early", P[:4]), binomial("late", P[4:], rows=range(4, 8))], [[0], [1, 2]]),
        ([binomial("pooled"), criterion("means", OTHER, fit="gaussian")], [[0], [1]]),
    ],
)
def test_likelihoods_add_up_only_over_different_observations(criteria, expected):
    assert likelihood_sets(study("s", criteria, {"line": model("line")})) == expected


def test_a_likelihood_that_was_not_searched_on_was_not_maximised():
    search = {"method": "nsga2", "criteria": ["sse"]}
    assert likelihood_sets(study("s", [criterion("sse", P), binomial("b")], {"l": model("line")}, search=search)) == []


def test_binomial_agrees_with_scipy_and_counts_trials(written):
    found = written["awkward"].tables["information"].rows[0]
    row = line_row(written["awkward"], found["member"])
    predicted = line_predictions(float(row["param.a"]), float(row["param.b"]))["p"]
    log_likelihood = stats.binom.logpmf(np.round(20 * np.array(P)), 20, predicted).sum()
    assert found["aic"] == pytest.approx(2 * 2 - 2 * log_likelihood)
    assert found["bic"] == pytest.approx(2 * math.log(160) - 2 * log_likelihood)


def test_gaussian_agrees_with_scipy_and_counts_its_variance(written):
    noisy, found = written["together"].tables["information"].rows
    row = line_row(written["together"], found["member"])
    predicted = line_predictions(float(row["param.a"]), float(row["param.b"]))
    residuals = np.subtract(predicted["time"] + predicted["p"], TIME + P)
    log_likelihood = stats.norm.logpdf(residuals, scale=np.sqrt(np.mean(residuals**2))).sum()
    assert found["aic"] == pytest.approx(2 * 3 - 2 * log_likelihood)
    assert found["bic"] == pytest.approx(3 * math.log(16) - 2 * log_likelihood)
    assert found["nll_se"] == 0 < noisy["nll_se"]
    assert noisy["delta_aic"] - found["delta_aic"] == pytest.approx(noisy["aic"] - found["aic"])


def test_there_is_none_after_a_failed_run_or_without_a_likelihood(written):
    noisy = written["awkward"].tables["information"].rows[2]
    assert "failed" in noisy["withheld"]
    assert "aic" not in noisy
    assert "AIC" not in (written["two"].folder / "report.html").read_text().partition("<script")[0]


def test_only_free_parameters_that_reach_the_likelihood_count(written):
    findings = written["awkward"].findings
    genes = [
        Gene(name="w", experiments=["task", "other"], simplex=4),
        Gene(name="held", experiments=["task"], fixed=[1]),
        Gene(name="c", experiments=["task"], high=1),
        Gene(name="c", experiments=["other"], high=1),
    ]
    line = findings.theories[0]
    plan = type(line.plan)(**line.plan.model_dump() | {"genes": genes})
    assert information(findings.study, replace(line, plan=plan), [0]).parameters == 4
