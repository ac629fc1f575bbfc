"""The model as a study meets it: through the command wrapper and the Lisp adapter."""

from pathlib import Path

import numpy as np
import pytest

from cogfront.study.sources import find_source
from cogfront_adapter.errors import Refused
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.slot import Slots
from cogfront_proto.v1 import fitness_pb2 as pb

SOURCE = find_source("tower", Path())
ROWS = ["size6", "size5", "size4", "size3", "size2", "whole"]
MEASURES = ["time", "attempts", "errors", "examined", "taken_apart"]
NO = 1  # the index of false among check_flush's choices


@pytest.fixture(scope="module")
def slots(own_cache):
    slots = Slots()
    yield slots
    slots.close()


def build(slots, seeds=range(400), rows=ROWS, settings=None, **changes):
    """Each measure as finished runs x rows, and the reasons for the failures."""
    declared = slots.describe(SOURCE, pb.DescribeRequest()).parameters
    values = {parameter.name: parameter.default_value[0] for parameter in declared} | changes
    request = pb.EvaluateRequest(
        experiment=Experiment("tower", {"layer": rows}, ("layer",), settings or {}).to_message(),
        measures=MEASURES,
        genotypes=1,
        parameters=[pb.ParameterValues(name=name, values=[value]) for name, value in values.items()],
        runs=len(seeds),
        seeds=seeds,
        timeout_seconds=60,
    )
    response = slots.evaluate(SOURCE, request)
    runs = np.frombuffer(response.values).reshape(len(seeds), len(MEASURES), len(rows))
    finished = np.delete(runs, [failure.position for failure in response.failures], axis=0)
    return dict(zip(MEASURES, finished.swapaxes(0, 1), strict=True)), [failure.reason for failure in response.failures]


def rise(slots, **changes):
    """How far each measure's mean for the whole tower lies above the adult's."""
    adult, child = build(slots)[0], build(slots, **changes)[0]
    return {name: child[name][:, -1].mean() - adult[name][:, -1].mean() for name in MEASURES}


def test_declares_table_1_and_the_adult(slots):
    description = slots.describe(SOURCE, pb.DescribeRequest())
    assert description.default_runs == 5
    assert {p.name: (p.number.min, p.number.max, *p.default_value) for p in description.parameters[1:]} == {
        "egn": (2, 9, 0.4),
        "flush_accuracy": (0.5, 1, 1),
        "obstruction_accuracy": (0.5, 1, 1),
        "rt": (0, 7, 0),
        "dat": (0.065, 0.1, 0.05),
        "hand": (0.7, 1.05, 0.55),
        "eye": (0.065, 0.1, 0.2),
    }


def test_adults_finish_and_their_measures_add_up(slots):
    runs, failures = build(slots, range(3000))
    assert not failures
    assert runs["attempts"][:, -1].min() == 15  # Wood, Bruner & Ross's fifteen joins
    assert (runs["taken_apart"][:, -1] <= runs["errors"][:, -1]).all()
    for name in ("attempts", "errors", "taken_apart"):
        assert (runs[name][:, :5].sum(axis=1) == runs[name][:, 5]).all()
    assert (runs["time"][:, :5].sum(axis=1) < runs["time"][:, 5]).all()  # the top takes time too


def test_piaget_builds_wrongly_and_takes_apart(slots):
    change = rise(slots, check_flush=NO)
    assert change["taken_apart"] > 5
    assert change["taken_apart"] == pytest.approx(change["errors"], abs=0.5)
    assert abs(change["examined"]) < 1


def test_siegler_noise_brings_errors_and_failures(slots):
    assert 1 < rise(slots, egn=2)["errors"] < rise(slots, egn=5)["errors"] < rise(slots, egn=9)["errors"]
    assert build(slots, egn=9)[1]


def test_siegler_accuracies_bring_different_errors(slots):
    flush, obstruction = rise(slots, flush_accuracy=0.6), rise(slots, obstruction_accuracy=0.6)
    assert min(flush["time"], obstruction["time"]) > 20
    assert flush["taken_apart"] > 0.8 * flush["errors"] > 3
    assert obstruction["errors"] > max(0.5, 2 * obstruction["taken_apart"])


def test_pascual_leone_forgets_and_looks_again(slots):
    middling, high = rise(slots, rt=5), rise(slots, rt=7)
    assert 5 < middling["examined"] < high["examined"]
    assert high["examined"] > 5 * high["errors"] > 5
    assert high["time"] > 5


@pytest.mark.parametrize(("name", "slower"), [("dat", 0.1), ("hand", 1.05), ("eye", 0.3)])
def test_kail_is_only_slower(slots, name, slower):
    change = rise(slots, **{name: slower})
    assert change.pop("time") > 8
    assert max(map(abs, change.values())) < 1


def test_the_three_ways_to_fail(slots):
    _, failures = build(slots, egn=9, flush_accuracy=0.5, obstruction_accuracy=0.5)
    failures += build(slots, range(3000), egn=20)[1]
    assert set(failures) == {"gave up", "skipped a layer", "built a layer wrongly"}


def test_a_run_depends_on_its_seed_alone_and_rows_go_by_name(slots):
    many, _ = build(slots, range(20), rt=5)
    one, _ = build(slots, [17], ["whole", "size4"], rt=5)
    assert one["time"][0].tolist() == many["time"][17, [5, 2]].tolist()
    assert len(set(many["time"][:, 5])) == 20


@pytest.mark.parametrize("row", ["size7", 4, None])
def test_an_unknown_row_is_refused(slots, row):
    with pytest.raises(Refused, match=r"design row 2\). Use one of size6, .*whole"):
        build(slots, [1], ["whole", row])


def test_a_trace_setting_that_is_not_boolean_is_refused(slots):
    with pytest.raises(Refused, match="'trace'"):
        build(slots, [1], settings={"trace": "false"})


def test_tracing_logs_the_same_run(slots):
    log = []
    traced = Slots(log.append)
    try:
        runs, _ = build(traced, [5], settings={"trace": True})
    finally:
        traced.close()
    assert str(log).count("STACK-LAYER") == 5
    assert (runs["time"] == build(slots, [5])[0]["time"]).all()
