import numpy as np
import pytest
from in_process import X, criterion, curve, fit, noisy_curve, run, study_of

from cogfront.record.record import Record
from cogfront.report.findings import recorded_round
from cogfront.search.lane_gobet import LaneGobet
from cogfront.search.method import Scored
from cogfront.search.tor_ritter import _limited

ONE = [criterion("sse", 0.3 + 0.5 * X**2)]


def generations(folder, theory):
    with Record(folder) as record:
        rounds = [recorded_round(record, theory.name, row.round) for row in theory.history if row.stage == "search"]
    return [(one.batches[0].genotypes, one.batches[0].scored.scores.sum(axis=1)) for one in rounds]


@pytest.mark.parametrize("method", ["summed", "lane-gobet", "pooled", "nsga2", "tor-ritter"])
def test_each_genetic_method_finds_a_simple_optimum(tmp_path, method):
    theory = fit(tmp_path, curve, ONE, method=method, population=40, generations=40)
    assert theory.front.genotypes[0] == pytest.approx([0.3, 0.5], abs=0.06)
    assert theory.standing.evaluations == 1600


def test_the_top_tenth_survive_and_the_rest_are_their_children(tmp_path):
    (first, sums), (second, _) = generations(tmp_path, fit(tmp_path, curve, method="summed", generations=2))
    parents = first[np.argsort(sums)[:10]]
    assert {*map(tuple, parents)} <= {*map(tuple, second)}
    # A child takes each value from a parent, apart from at most one mutation.
    assert (np.isin(second, parents).sum(axis=1) >= 1).all()


def test_fitness_is_zero_only_for_what_no_population_dominates():
    batches = [[[1, 5], [3, 3]], [[2, 2], [6, 6]]]
    scored = [Scored(theory, None, 1, np.array(scores, float), None, None) for theory, scores in enumerate(batches)]
    assert [part[:, 1].tolist() for part in LaneGobet.fitness(None, scored)] == [[0, 6], [0, 12]]


def test_in_one_mixed_population_the_better_type_takes_over_and_mutation_brings_the_other_back(tmp_path):
    study = study_of({"good": {}, "poor": {"parameters": {"a": 1}}}, ONE, method="pooled", generations=8)
    good, poor = (
        [row.genotypes for row in t.history] for t in run(tmp_path, study, {"good": curve, "poor": curve}).theories
    )
    assert np.add(good, poor).tolist() == [200] * 8 and poor[0] == 100
    assert 0 < max(poor[2:]) < 40


def test_tor_ritter_never_repeats_a_genotype(tmp_path):
    genotypes = np.vstack([one for one, _ in generations(tmp_path, fit(tmp_path, curve, ONE, method="tor-ritter"))])
    assert len(np.unique(genotypes, axis=0)) == len(genotypes) == 770


def test_elitism_evaluates_the_best_again_on_new_seeds(tmp_path):
    theory = fit(tmp_path, noisy_curve, ONE, method="tor-ritter", elitism=1, generations=2)
    (first, sums), (second, later_sums) = generations(tmp_path, theory)
    assert (second[0] == first[sums.argmin()]).all() and later_sums[0] != sums.min()


def test_the_threshold_stops_the_search(tmp_path):
    rounds = generations(tmp_path, fit(tmp_path, curve, ONE, method="tor-ritter", threshold=0.01))
    assert [sums.min() <= 0.01 for _, sums in rounds] == [False] * (len(rounds) - 1) + [True]


def test_no_parent_expects_more_than_two_children():
    shares = _limited(np.array([1000.0, 5, 1, 1, 1, 1, 1, 1, 1, 1]))
    assert shares.max() / shares.mean() == pytest.approx(2, abs=0.01)
