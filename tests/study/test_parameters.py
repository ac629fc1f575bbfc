"""From a model's declarations and a study's settings to the genotypes that a search may propose."""

import math
import tomllib

import numpy as np
import pytest

from cogfront.search.bit_strings import BitCode
from cogfront.study.plan import make_plan
from cogfront.study.study import Study
from cogfront_adapter.errors import InputError
from cogfront_adapter.parameters import Choice, Integer, Real, Simplex, declare
from cogfront_adapter.toml_file import check_table
from cogfront_proto.v1 import fitness_pb2 as pb

DECLARED = {
    "real": Real(0, 20, default=1, limits=(0, 100)),
    "log": Real(0.001, 1, log=True, default=0.1),
    "stepped": Real(0.065, 0.1, step=0.005, default=0.05),
    "whole": Integer(1, 7, default=3),
    "choice": Choice([True, False, "x"], default="x"),
    "w": Simplex(3, default=[0.5, 0.25, 0.25]),
    "held": Real(default=2),
}


def plan(theory="", declared=DECLARED, *, second=None, held_out=False, **description):
    def describe(parameters):
        fields = {"name": "m", "version": "1", "measures": [pb.Measure(name="p")]} | description
        return pb.DescribeResponse(parameters=[declare(*one) for one in parameters.items()], **fields)

    cells = {"fit": "sse", "measures": ["p"], "measure_of": [0], "row_of": [0], "value": [1]}
    content = {
        "name": "s",
        "experiments": {name: {"design": {"item": [1]}, "key": ["item"]} for name in "ab"},
        "criteria": [
            {"name": name, "experiment": name, "held_out": held_out and name == "b", **cells} for name in "ab"
        ],
        "theories": {"t": {"model": "m", **tomllib.loads(theory)}},
    }
    by_experiment = {"a": describe(declared), "b": describe(second or declared)}
    return make_plan(check_table(content, Study, "the study"), "t", describe(declared), by_experiment)


def values(theory, name):
    space = plan(f"free = []\n{theory}").space
    return [space.shown(np.array(genotype))[name] for genotype in space.every_genotype()]


def test_what_is_free():
    assert plan().space.free_parameters == 7
    space = plan('free = ["log"]\nparameters.whole = 5').space
    assert space.free_parameters == 1
    shown = space.shown(space.genotypes(np.array([[1 / 3]]))[0])
    assert shown.pop("log") == pytest.approx(0.01)
    assert shown == {"real": 1, "stepped": 0.05, "whole": 5, "choice": "x", "held": 2} | {
        "w.1": 0.5,
        "w.2": 0.25,
        "w.3": 0.25,
    }


@pytest.mark.parametrize(
    ("name", "setting", "expected"),
    [
        ("stepped", "{}", [0.065, 0.07, 0.075, 0.08, 0.085, 0.09, 0.095, 0.1]),
        ("real", "{ min = 0, max = 1, step = 0.3 }", [0, 0.3, 0.6, 0.9]),
        ("real", "{ max = 2, integer = true }", [0, 1, 2]),
        ("real", "{ choices = [50, 0.5] }", [50, 0.5]),
        ("real", "{ min = 4, max = 4 }", [4]),
        ("log", "{ min = 0.5, step = 0.25 }", [0.5, 0.75, 1]),
        ("whole", "{ step = 3 }", [1, 4, 7]),
        ("whole", "{ max = 4, log = true }", [1, 2, 3, 4]),
        ("choice", "{}", [True, False, "x"]),
        ("choice", '{ choices = ["x", false] }', ["x", False]),
        ("choice", "false", [False]),
        ("held", "{ min = 1, max = 2, step = 1 }", [1, 2]),
    ],
)
def test_the_values_searched(name, setting, expected):
    assert values(f"parameters.{name} = {setting}", name) == expected


def test_a_parameter_for_each_experiment():
    theory = 'free = []\nparameters.w = { per = "experiment" }\nparameters.real = { per = "experiment", max = 5 }'
    space = plan(theory, second=DECLARED | {"w": Simplex(2)}).space
    assert [name for name in space.columns if "@" in name] == [
        *("real@a", "real@b", "w.1@a", "w.2@a", "w.3@a", "w.1@b", "w.2@b")
    ]
    assert space.free_parameters == 5


def test_runs():
    assert plan("runs = 9").runs == 1
    assert [plan(text, stochastic=True).runs for text in ("", "runs = 9")] == [100, 9]
    assert plan(stochastic=True, default_runs=5).runs == 5


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("reel = 1", "no parameter 'reel'. Did you mean 'real'?"),
        ("real = 101", "outside the model's limits, 0 to 100"),
        ("real = nan", "not a finite number"),
        ("real = true", "give a number"),
        ('real = "1"', "give a number"),
        ("real = [0, 1]", "For a range, write { min = 0, max = 1 }"),
        ("real = { max = 101 }", "outside the model's limits"),
        ("real = { min = 30 }", "min (30) is above max (20)"),
        ("real = { log = true }", "a log range must lie above 0"),
        ("real = { step = -1 }", "step must be above 0"),
        ("real = { step = 50 }", "wider than the range"),
        ("real = { step = 1e-300 }", "too fine"),
        ("real = { min = 1, step = 1, log = true }", "cannot be used with log"),
        ("real = { min = 0.5, integer = true }", "must be whole numbers"),
        ("real = { choices = [] }", "at least one value"),
        ("real = { choices = [1, 1] }", "twice"),
        ("real = { choices = [1], min = 0 }", "'min' cannot be set here"),
        ("real = { limits = [0, 500] }", "'limits' cannot be set here"),
        ("held = { max = 3 }", "Give both min and max"),
        ("held = { min = -1e308, max = 1e308 }", "too wide"),
        ("log = { min = 1e-300, max = 1e300 }", "too wide"),
        ("whole = 1.5", "not a whole number"),
        ("whole = { step = 0.5 }", "whole number"),
        ("choice = 1", "not among the choices"),
        ("choice = { min = 0 }", "'min' cannot be set here"),
        ("w = 1", "give a list of 3 weights"),
        ("w = [0.5, 0.5]", "give 3 weights, not 2"),
        ("w = [0.5, 0.5, 0.5]", "sum to 1"),
        ("w = [nan, 0.5, 0.5]", "sum to 1"),
        ("w = { simplex = 4 }", "has 3 weights here"),
    ],
)
def test_bad_settings(setting, expected):
    with pytest.raises(InputError, match=r"^the study: theories\.t\.parameters") as caught:
        plan(f"parameters.{setting}")
    assert expected in str(caught.value)


@pytest.mark.parametrize(
    ("theory", "options", "expected"),
    [
        ('free = ["rael"]', {}, "free: the model has no parameter 'rael'"),
        ('free = ["real"]\nparameters.real = 1', {}, "both fixed and listed in `free`"),
        ('free = ["held"]', {}, "Give both min and max"),
        ("free = []", {"declared": {"x": Real(0, 1)}}, "no default to be held at"),
        ('version = "2"', {}, "expected version '2' of the model, not '1'"),
        ("", {"measures": [pb.Measure(name="q")]}, "the model predicts q, but"),
        ("", {"second": DECLARED | {"w": Simplex(2)}}, "differs between the experiments"),
        ('parameters.real = { per = "experiment" }', {"held_out": True}, "nothing in 'b' is searched on"),
        ("", {"declared": {"a.b": Real(0, 1)}}, "the model's parameter 'a.b' is wrong"),
        ("", {"declared": {"w": Simplex(400), "v": Simplex(400)}}, "more than 500 free parameters"),
    ],
)
def test_bad_theories(theory, options, expected):
    with pytest.raises(InputError, match=expected):
        plan(theory, **options)


def random_parameter(rng):
    low = round(float(rng.normal() * 10.0 ** rng.integers(-2, 4)), int(rng.integers(0, 4)))
    step = float(rng.choice([0.001, 0.005, 0.1, 0.25, 0.3, 1, 7]))
    whole = int(rng.integers(1, 20))
    return [
        Real(low, low + float(rng.lognormal(0, 3))),
        Real(abs(low) + 1e-6, (abs(low) + 1e-6) * (1.01 + float(rng.lognormal(0, 4))), log=True),
        Real(low, low + step * float(rng.choice([1, 2, 7, 7.5, 1000])), step=step),
        Integer(whole - 10, whole + int(rng.integers(0, 40)), step=int(rng.integers(1, 4))),
        Integer(whole, whole + int(rng.integers(1, 500)), log=True),
        Choice([True, False, 1, 2.5, "x"][: rng.integers(1, 6)]),
        Simplex(int(rng.integers(1, 6))),
        Real(default=low),
    ][rng.integers(8)]


def assert_legal(declared, space, genotypes, *, on_steps=True):
    """Judged by the model's own declarations, not by the genes made from them."""
    for parameter, columns in zip(declared.values(), space.column_slices, strict=True):
        own = genotypes[:, columns]
        if isinstance(parameter, Simplex):
            assert (own >= 0).all()
            assert own.sum(axis=1) == pytest.approx(1)
        elif isinstance(parameter, Choice):
            assert set(own.ravel()) <= set(range(len(parameter.options)))
        elif parameter.min is None:
            assert (own == parameter.default).all()
        else:
            assert ((own >= parameter.min) & (own <= parameter.max)).all()
            if isinstance(parameter, Integer) or (parameter.step and on_steps):
                steps = (own - parameter.min) / (parameter.step or 1)
                assert steps == pytest.approx(steps.round(), abs=1e-6)


@pytest.mark.parametrize("seed", range(60))
def test_genotypes_round_trip_and_stay_legal(seed):
    rng = np.random.default_rng(seed)
    declared = {f"x{index}": random_parameter(rng) for index in range(rng.integers(1, 7))}
    space = plan(declared=declared).space
    wild = np.vstack([rng.normal(0.5, 2, (30, space.coordinates)), np.full((2, space.coordinates), [[0], [1]])])
    for points in (space.sample(rng, 30), space.snap(wild)):
        genotypes = space.genotypes(points)
        assert_legal(declared, space, genotypes)
        np.testing.assert_allclose(space.snap(points), points, atol=1e-9)
        np.testing.assert_allclose(space.points(genotypes), points, atol=1e-6)
        np.testing.assert_allclose(space.genotypes(space.points(genotypes)), genotypes, rtol=1e-9, atol=1e-12)
    usual = BitCode(space, None)
    for code in (usual, BitCode(space, 2 * usual.length or None)):
        strings = np.vstack([rng.random((30, code.length)) < 0.5, np.full((2, code.length), [[False], [True]])])
        assert_legal(declared, space, code.genotypes(strings), on_steps=code is usual)


@pytest.mark.parametrize("name", ["stepped", "whole", "choice"])
def test_bit_strings_and_samples_reach_every_value(name):
    space = plan(f'free = ["{name}"]').space
    code, every = BitCode(space, None), set(space.every_genotype())
    assert len(every) == space.size
    assert code.length == math.ceil(math.log2(space.size))
    strings = (np.arange(2**code.length)[:, None] >> np.arange(code.length)) % 2 == 1
    assert set(map(tuple, code.genotypes(strings))) == every
    assert set(map(tuple, space.genotypes(space.sample(np.random.default_rng(0), len(every))))) == every
