"""From `cogfront new` to a fit, and back to one run with `cogfront replay`."""

import csv
import re
import subprocess

import pytest
from languages.command_models import BEST_SSE, ROOT, WITH_COGFRONT, best_score, plain_model, require

STUDY = """
[experiments.e]
design = "design.csv"
[criteria.fit]
experiment = "e"
measure = "y"
data = "simulated.csv"
fit = "sse"
[search]
budget = 40
[theories.mine]
model = "model.toml"
runs = 3
"""


def write_study(folder, more=""):
    (folder / "design.csv").write_text("item,x\na,1\nb,2\nc,4\n")
    (folder / "simulated.csv").write_text("item,y\na,0.25\nb,0.5\nc,1\n")
    (folder / "study.toml").write_text(STUDY + more)
    return "run", folder / "study.toml", "--out", folder / "out", "--workers", 1


@pytest.mark.parametrize("language", ["python", "lisp", "r", "octave", "node"])
def test_a_new_model_is_fitted_to_the_known_optimum(tmp_path, command_line, language):
    require(language)
    folder = tmp_path / "my model"
    assert command_line("new", "model", folder, "--language", language)[0] == 0
    status, output = command_line("run", folder / "study.toml", "--out", folder / "out", "--workers", 1)
    assert status == 0, output
    assert best_score(folder / "out", "sse") == pytest.approx(BEST_SSE, rel=0.05)


def test_new_overwrites_nothing(tmp_path, command_line):
    (tmp_path / "human.csv").write_text("mine")
    status, output = command_line("new", "model", tmp_path, "--language", "act-r")
    assert (status, "human.csv would be overwritten" in output) == (2, True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("human.csv", "mine")]


def test_a_broken_model_stops_only_its_own_theory(tmp_path, command_line):
    plain_model(tmp_path, "answer()", extra="stochastic = false")
    for name, keys in {"unstartable": {"before": "import nowhere"}, "crashing": {}}.items():
        (tmp_path / name).mkdir()
        plain_model(tmp_path / name, "1 / 0", extra="stochastic = false", **keys)
    more = "".join(f'[theories.{name}]\nmodel = "{name}/model.toml"\n' for name in ("unstartable", "crashing"))
    status, output = command_line(*write_study(tmp_path, more))
    assert status == 1
    assert "No module named 'nowhere'" in output
    assert "ZeroDivisionError" in output
    assert best_score(tmp_path / "out", "fit") < 0.05


def test_replay(tmp_path, command_line):
    body = """
        print("thinking about", r["seed"], r["params"]["p"])
        if r["seed"] % 23 == 0: sys.exit("out of cheese")
        answer([1, 2] if r["seed"] % 7 == 0 else [r["params"]["p"] * x + r["seed"] * 1e-11 for x in (1, 2, 4)])
    """
    plain_model(tmp_path, body)
    assert command_line(*write_study(tmp_path))[0] == 0
    out = tmp_path / "out"

    listed = dict(re.findall(r"--failure (\d): mine on e: (.*)", command_line("replay", out)[1]))
    assert set(listed.values()) == {"the model exited with status 1", "'y' has 2 values, but the design has 3 rows"}
    for number, reason in listed.items():
        status, output = command_line("replay", out, "--failure", number)
        seed, p = re.search(rf"seed (\d+): failed again: {reason}", output)[1], re.search(r"with p = (\S+)", output)[1]
        assert status == 0
        assert f"thinking about {seed} {p}" in output
        assert ("out of cheese" in output) == ("exited" in reason)

    with (out / "front.csv").open() as file:
        best = next(csv.DictReader(file))
    output = command_line("replay", out, "--member", 1)[1]
    assert f"with p = {best['param.p']}" in output
    assert "They match the record." in output
    assert command_line("replay", out, "--evaluation", 2)[1].count("thinking about") >= 3

    for wrong in (["--member", 99], ["--evaluation", 999], ["--failure", 3], ["--theory", "other"]):
        assert command_line("replay", out, *wrong)[0] == 2

    plain_model(tmp_path, "answer([0, 0, 0])")
    output = command_line("replay", out)[1]
    assert "The model has changed" in output
    assert "completed now" in output
    assert "They differ from the record." in command_line("replay", out, "--member", 1)[1]


def section(title):
    return re.search(rf"^## {title}\n(.*?)(?=^## |\Z)", (ROOT / "docs/languages.md").read_text(), re.M | re.S)[1]


@pytest.mark.parametrize(
    ("language", "title"),
    [("python", "Python"), ("r", "R"), ("lisp", "Common Lisp"), ("octave", "Octave and MATLAB"), ("node", "Node")],
)
def test_the_commands_in_the_docs(tmp_path, language, title):
    require(language)
    text = "".join(map(section, ["The study", title, "Replay a run"]))
    script = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S))
    ran = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=WITH_COGFRONT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "All checks passed." in ran.stdout
    assert "They match the record." in ran.stdout
    with (tmp_path / "results/front.csv").open() as file:
        assert float(next(csv.DictReader(file))["param.rate"]) == pytest.approx(0.2, abs=0.005)


def test_editing_a_module_that_a_python_model_imports_is_a_new_version(tmp_path, command_line):
    (tmp_path / "rule.py").write_text("POWER = 1")
    (tmp_path / "mine.py").write_text(
        "from typing import Annotated\nfrom cogfront_adapter import Real, model\nfrom rule import POWER\n"
        '@model(measures=["y"])\ndef mine(experiment, a: Annotated[float, Real(0, 1)]):\n'
        '    return {"y": [a * x**POWER for x in experiment.design["x"]]}\n'
    )
    arguments = write_study(tmp_path)
    (tmp_path / "study.toml").write_text(STUDY.replace("model.toml", "mine.py"))
    assert [command_line(*arguments)[0] for _ in range(2)] == [0, 0]
    (tmp_path / "rule.py").write_text("POWER = 2")
    status, output = command_line(*arguments)
    assert status == 2 and "Put the old model back" in output
