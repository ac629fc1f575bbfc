import subprocess
import sys
from dataclasses import replace

import pytest
from models.five_four import run, task

from cogfront_adapter.errors import Refused
from cogfront_models.chrest import chrest
from cogfront_models.context import context
from cogfront_models.gcm import gcm
from cogfront_models.perceptron import perceptron
from cogfront_models.prototype import prototype

PARAMETERS = {"w": [0.1, 0.2, 0.3, 0.4], "c": 4, "guess": 0.1, "ct": 1}


def with_columns(**columns):
    return replace(task(), design=task().design | columns)


@pytest.mark.parametrize(
    ("model", "names"),
    [(context, "w c guess ct"), (prototype, "w c guess ct"), (perceptron, "theta eta rho ct"), (chrest, "rho r t")],
)
def test_free_parameters_are_the_papers(model, names):
    described = model.describe(task(other_models_setting=[1]))
    assert [parameter.name for parameter in described.parameters] == names.split()
    assert described.stochastic == (model in (perceptron, chrest))


def test_attention_is_sized_by_the_design():
    assert context.describe(task(["101", "010"], "AB")).parameters[0].simplex.size == 3
    assert context.describe(task(attributes=["a3", "A1"])).parameters[0].simplex.size == 2


def test_a_design_as_people_type_it_gives_the_same_predictions():
    design = with_columns(a0=[f" {value}.0" for value in task().design["a0"]], note=["hard"] * 16).design
    design[" Category"] = [f" {label.lower()} " if label else " " for label in design.pop("category")]
    messy = replace(task(attributes=["A0", "a1 ", "a2", "a3"], order="Fixed "), design=design)
    assert run(context, messy, **PARAMETERS)["p_a"].tolist() == run(context, task(), **PARAMETERS)["p_a"].tolist()


@pytest.mark.parametrize(
    ("model", "experiment", "message"),
    [
        (context, with_columns(a1=[0, 2] * 8), r"data row 2 \(E2\) of the design, 'a1' is 2; write 0 or 1"),
        (context, with_columns(a1=[None] * 16), "'a1' is empty"),
        (context, with_columns(note=["hard"] * 16), "'note' is \"hard\".*the setting `attributes`"),
        (gcm, with_columns(a1=["nan"] * 16), "write a number"),
        (context, with_columns(category=["A", "C"] * 8), "'category' is \"C\"; write A or B"),
        (context, with_columns(category=["A"] * 16), "both categories"),
        (context, replace(task(), design={"item": [1, 2], "a": [0, 1]}), "one column named 'category'"),
        (context, replace(task(), design={"item": [1, 2], "category": ["A", "B"]}), "no attribute columns"),
        (context, task(attributes=["a9"]), "one column named 'a9'; it has item, a0"),
        (context, task(attributes="a0"), "a list of different column names"),
        (context, task(attributes=["a0", "A0"]), "a list of different column names"),
        (context, task(blocks=0), "'blocks' is 0; it must be a whole number from 1 to 1000"),
        (context, task(blocks=2.5), "'blocks' is 2.5"),
        (context, task(blocks=True), "'blocks' is true"),
        (context, task(to_criterion="no"), "true or false"),
        (perceptron, task(order="sorted"), '"shuffled" or "fixed"'),
        (perceptron, task(initial_weights=[1, 0]), "lowest, highest"),
        (chrest, task(encoding="binary"), '"plain" or "tagged"'),
    ],
)
def test_refusals(model, experiment, message):
    with pytest.raises(Refused, match=message):
        model.describe(experiment)


def test_formulae_do_not_load_the_compiler():
    modules = ", ".join(f"cogfront_models.{name}" for name in ("context", "prototype", "gcm", "additive_prototype"))
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'numba' not in sys.modules"], check=True)
