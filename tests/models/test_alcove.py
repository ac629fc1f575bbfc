import numpy as np
import pytest
from models.five_four import run
from models.outside_studies import CATLEARN_ALCOVE, CATLEARN_SSE, nosofsky_1994
from models.plain_peers import numpy_alcove
from numpy.testing import assert_allclose, assert_array_equal

from cogfront_adapter import Experiment
from cogfront_adapter.errors import Refused
from cogfront_models.alcove import alcove

PARAMETERS = {"c": 3, "phi": 2, "attention_rate": 0.3, "weight_rate": 0.2}
STIMULI = {"type": ["I", "I", "II", "II"], "x": [0, 1, 0, 2], "category": list("ABAB")}


def curves(design, stimuli=STIMULI, **settings):
    return Experiment("curves", design, tuple(design), settings, {"stimuli": stimuli} if stimuli else {})


@pytest.mark.parametrize("levels", [2, 9])
def test_matches_the_equations_written_out(levels):
    x = np.unique(np.random.default_rng(0).integers(levels, size=(12, 3)), axis=0) * [0.3, 0.5, 1]
    in_a = x[:, 0] > x[:, 0].mean()
    stimuli = {f"x{i}": x[:, i].tolist() for i in range(3)} | {"category": np.where(in_a, "A", "B").tolist()}
    got = run(alcove, curves({"block": [8, 1, 3]}, stimuli, order="fixed", repeats=2), **PARAMETERS)["error"][0]
    expected = numpy_alcove(x, in_a, blocks=16, **PARAMETERS).reshape(8, -1).mean(axis=1)
    assert_allclose(got, expected[[7, 0, 2]])


@pytest.mark.parametrize(("split_blocks", "orders"), [(0, 3), (1, 2)])
def test_a_split_block_shuffles_each_pass_by_itself(split_blocks, orders):
    # Up to swapping A and B, there are ABAB and ABBA, and AABB only in an unsplit block.
    experiment = curves({"type": ["I"], "block": [1]}, repeats=2, split_blocks=split_blocks)
    assert len(np.unique(run(alcove, experiment, range(200), **PARAMETERS)["error"].round(12))) == orders


def test_a_run_does_not_depend_on_its_batch():
    experiment = curves({"type": ["i ", "II"], "block": [2, 3]}, repeats=4)
    together = run(alcove, experiment, [5, 6, 7], **PARAMETERS)["error"]
    assert_array_equal(run(alcove, experiment, [7], **PARAMETERS)["error"][0], together[2])
    assert np.all(together[1] != together[2])


def test_reproduces_catlearns_fit(outside):
    experiment, data = nosofsky_1994(outside)
    error = run(alcove, experiment, range(3000), **CATLEARN_ALCOVE)["error"].mean(axis=0)
    assert ((error - data["error"]) ** 2).sum() == pytest.approx(CATLEARN_SSE, rel=0.01)


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        (curves({"block": [1]}, None), "need a table of stimuli"),
        (curves({"type": ["I"], "block": [0]}), "'block' is 0; write a whole number from 1"),
        (curves({"type": ["III"], "block": [1]}), "'type' is \"III\"; give it stimuli"),
        (curves({"problem": ["I"], "block": [1]}), "'stimuli' needs one column named 'problem'"),
        (curves({"type": ["I"], "block": [1]}, repeats=0), "'repeats' is 0"),
    ],
)
def test_refusals(experiment, message):
    with pytest.raises(Refused, match=message):
        alcove.describe(experiment)
