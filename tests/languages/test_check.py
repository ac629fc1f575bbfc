"""`cogfront check` passes a sound model, and names the one fault of each faulty one."""

import re

import pytest
from languages.command_models import plain_model

from cogfront.check.checks import run_checks
from cogfront.check.probe import Probe
from cogfront.check.setting import find_setting
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.slot import Slots, Source

BEFORE = "import random\nmemory = [0]"
START = "p, q, x = r['params']['p'], r['params']['q'], r['design']['x']; noise = random.Random(r['seed']).random()\n"
PARAMETERS = "p = { min = 0, max = 1 }\nq = { choices = [1, 2, 3] }"


@pytest.fixture
def check(tmp_path, command_line):
    def check(body, stochastic=True, before=BEFORE):
        (tmp_path / "design.csv").write_text("item,x\na,1\nb,2\nc,4\n")
        extra = f"stochastic = {str(stochastic).lower()}"
        source = plain_model(tmp_path, START + body, before=before, extra=extra, parameters=PARAMETERS)
        return command_line("check", source.location, "--design", tmp_path / "design.csv")

    return check


def test_a_sound_model_passes_with_its_time_and_noise(check):
    status, output = check("answer([p * q + noise + r['run'] % 2 * 1e-3] * 3)")
    assert status == 0, output
    assert "a run takes about" in output
    assert float(re.search(r"runs is about (\S+) in y", output)[1]) == pytest.approx(12**-0.5, rel=0.3)


def test_runs_that_give_up_are_noted_but_allowed(check):
    gives_up = "print(json.dumps({'id': r['id'], 'failed': 'fell over'}))"
    status, output = check(f"{gives_up} if p > noise else answer([p * q + noise] * 3)")
    assert status == 0, output
    assert re.search("note +answers .* fell over", output)
    assert re.search("note +bounds .* fell over", output)
    assert re.search("FAIL +bounds", check(f"{gives_up} if p > 0.6 else answer([p * q + noise] * 3)")[1])


@pytest.mark.parametrize(
    ("name", "message", "body", "stochastic"),
    [
        ("answers", "has 2 values", "answer([p, q])", True),
        ("answers", "NaN", "answer([p, q, float('nan') if p > 0.5 else noise])", True),
        ("answers", "ZeroDivisionError", "1 / 0", True),
        ("bounds", "p = 0,", "answer([1 / p, q, noise])", True),
        (
            "bounds",
            "p = 1,",
            "answer([p, q, 0]) if p < 1 else print(json.dumps({'id': r['id'], 'failed': 'no'}))",
            False,
        ),
        ("repeats", "second time", "answer([p, q, random.random()])", True),
        ("repeats", "fresh process", "answer([p, q + noise, os.getpid()])", True),
        ("seeds", "every seed gave the same", "answer([p, q, random.Random(1).random()])", True),
        ("seeds", "claims to be deterministic", "answer([p, q, noise])", False),
        ("order", "by itself", "memory[0] *= r['run'] > 0; memory[0] += noise; answer([p, q, memory[0]])", True),
        ("effects", "changing q changed no", "answer([p, noise, 0])", True),
    ],
)
def test_a_fault_is_found(check, name, message, body, stochastic):
    status, output = check(body, stochastic)
    assert status == 1
    assert re.findall(r"FAIL +(\S+)", output) == [name], output
    assert message in output
    assert "Fix: " in output


def test_a_model_that_cannot_start_shows_its_error(check):
    status, output = check("answer()", before="import nowhere")
    assert status == 1
    assert re.search("FAIL +starts", output)
    assert "No module named 'nowhere'" in output


def test_a_bad_model_file_or_design_is_bad_input(tmp_path, command_line):
    status, output = command_line("check", plain_model(tmp_path, "answer()", extra="columns = ['x']").location)
    assert (status, "bundled five-four design" in output, "design column 'x'" in output) == (2, True, True)
    assert command_line("check", plain_model(tmp_path, "answer()", extra="run = 3").location)[0] == 2


def verdicts(source, experiment):
    slots = Slots()
    probe = Probe(slots, source, find_setting(slots, source, experiment), 30)
    try:
        return {name: verdict.status for name, verdict in run_checks(probe)}
    finally:
        probe.slots.close()


@pytest.mark.parametrize(
    ("prediction", "status"),
    [
        ("sum(choice[:i]) + sum(reward[:i])", "ok"),
        ("sum(choice[: i + 1])", "FAIL"),
        ("sum(reward) / len(reward)", "FAIL"),
        ("choice[i] == reward[i]", "FAIL"),  # changing both columns hides this one
        ("reward[-1] * (i == 39)", "FAIL"),
    ],
)
def test_looking_ahead_in_the_inputs(tmp_path, prediction, status):
    body = "choice, reward = r['design']['choice'], r['design']['reward']\n"
    body += f"answer([r['params']['p'] + ({prediction}) for i in range(40)])"
    design = {"trial": list(range(40)), "choice": [0, 1] * 20, "reward": [0, 0, 1, 1] * 10}
    experiment = Experiment("bandit", design, ("trial",), inputs=("choice", "reward"))
    assert verdicts(plain_model(tmp_path, body, extra="stochastic = false"), experiment)["look-ahead"] == status


@pytest.mark.parametrize(("leak", "status"), [(1e-15, "ok"), (1e-3, "FAIL")])
def test_a_vectorised_model_may_depend_on_its_batch_only_by_rounding(tmp_path, leak, status):
    (tmp_path / "m.py").write_text(f"""
from typing import Annotated
from cogfront_adapter import Real, model
@model(measures=["y"], batch=3)
def m(p: Annotated[float, Real(1, 2)]):
    assert len(p) <= 3
    return {{"y": (p + {leak} * p.mean())[:, None]}}
""")
    assert verdicts(Source("python", str(tmp_path / "m.py")), Experiment("e", {"x": [1]}))["order"] == status


def test_a_scored_measure_may_not_hand_back_the_input_of_its_name(tmp_path):
    source = plain_model(
        tmp_path, "answer([r['params']['p'] + y for y in r['design']['y']])", extra="stochastic = false"
    )
    assert verdicts(source, Experiment("e", {"y": [0, 1, 1]}, inputs=("y",)))["look-ahead"] == "FAIL"
