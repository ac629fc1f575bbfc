"""Every mistake in a study file is refused with its place and its fix."""

import re
import tomllib
from pathlib import Path

import pytest

from cogfront.study.criterion_entry import CriterionEntry
from cogfront.study.designs import ExperimentEntry
from cogfront.study.file import StudyFile, bundled_studies, find_study, load_study, open_study
from cogfront.study.study import Search, Theory
from cogfront_adapter.errors import InputError

GOOD = """\
name = "s"
seed = 3
[experiments.e]
design = "design.csv"
[criteria.c]
measure = "p"
data = "human.csv"
[theories.t]
model = "context"
[search]
"""
TOP, EXPERIMENT, CRITERION, THEORY, SEARCH = 'name = "s"', "[experiments.e]", "[criteria.c]", "[theories.t]", "[search]"


def load(folder, text):
    folder.write("design.csv", "item\nE1\n")
    folder.write("human.csv", "item,p\nE1,1\n")
    folder.write("study.toml", text)
    return load_study(folder.path)


def refusal(folder, text):
    with pytest.raises(InputError) as caught:
        load(folder, text)
    assert str(caught.value).startswith(f"{folder.path / 'study.toml'}: ")
    return str(caught.value)


@pytest.mark.parametrize(
    ("after", "line", "expected"),
    [
        (TOP, "sed = 1", "unknown key 'sed'. Did you mean 'seed'?"),
        (TOP, 'per = "participants"', "per: cannot be 'participants'. Did you mean 'participant'?"),
        (TOP, "note = 3", "note: should be a valid string"),
        (TOP, "seed = 4", "may be given only once"),
        (TOP, "note = “x”", "straight quotes"),
        (TOP, "note\u00a0= 'x'", "no-break"),
        (TOP, 'note = "C:\\data"', "forward slashes"),
        (TOP, "```toml", "Remove the code fence"),
        (TOP, "note = " + "9" * 5000, "is not valid TOML"),
        (TOP, "note = " + "[" * 50 + "]" * 50, "nested more than 30 deep"),
        (TOP, "note = " + "[" * 5000, "is not valid TOML"),
        (EXPERIMENT, "keys = []", "experiments.e: unknown key 'keys'. Did you mean 'key'?"),
        (EXPERIMENT, "key = []", "experiments.e.key: needs at least 1 entry"),
        (EXPERIMENT, "key = 1", "experiments.e.key: should be a valid string"),
        (EXPERIMENT, "settings = 1", "experiments.e.settings: expected a table"),
        (EXPERIMENT, "settings = { a = nan }", "a = nan cannot be sent to a model"),
        (EXPERIMENT, "settings = { a = [2024-01-01] }", "cannot be sent to a model"),
        (EXPERIMENT, "tables = { a = 1 }", "experiments.e.tables.a: expected a file's path"),
        (EXPERIMENT, 'tables = { a = { sheet = "s" } }', "experiments.e.tables.a: the key 'file' is missing"),
        (EXPERIMENT, "header_row = 9", "has no row 9"),
        (EXPERIMENT, 'decimal = "comma"', "cannot be 'comma'"),
        (CRITERION, 'fit = "rmsd"', "criteria.c: there is no fit 'rmsd'. Did you mean 'rmse'?"),
        (CRITERION, 'fit = "parameters"', "takes no data. Remove `data`"),
        (CRITERION, 'fit = "1-r"', "at least three human values"),
        (CRITERION, 'experiment = "ee"', "criteria.c.experiment: there is no experiment 'ee'. Did you mean 'e'?"),
        (CRITERION, "held_out = true", "at least one fit to data must be searched on"),
        (CRITERION, 'column = ["a", "b"]', "one column for each measure: 1, not 2"),
        (CRITERION, 'total = "t"\nn = "n"', "`total` cannot be used with `n`"),
        (CRITERION, 'measure_column = "m"', "`column` must name the one column"),
        (CRITERION, "n = 0", "criteria.c.n: give a column's name or a number above 0, not 0"),
        (CRITERION, "scale = 0", "criteria.c.scale: should be greater than 0"),
        (CRITERION, "where = { a = { least = 1 } }", "criteria.c.where.a: give a value, a list of values or a range"),
        (THEORY, "runs = 0", "theories.t.runs: should be greater than or equal to 1"),
        (THEORY, "runs = 1.5", "theories.t.runs: should be a valid integer"),
        (THEORY, "runs = true", "runs must be a number, not true"),
        (THEORY, "timeout = inf", "theories.t.timeout: should be a finite number"),
        (THEORY, "parameters.c = { mx = 1 }", "theories.t.parameters.c: unknown key 'mx'. Did you mean 'max'?"),
        (THEORY, 'parameters.c = { per = "all" }', "theories.t.parameters.c.per: cannot be 'all'"),
        (THEORY, "parameters.c = 2024-01-01", "theories.t.parameters.c: give a value, a list of weights or a range"),
        (SEARCH, 'method = "nsga"', "search.method: cannot be 'nsga'. Did you mean 'nsga2'?"),
        (SEARCH, "budget = 1", "search.budget: should be greater than or equal to 2"),
        (SEARCH, "population = 10", "the method 'auto' takes no 'population'"),
        (SEARCH, 'method = "nsga2"\nbudget = 9\ngenerations = 9', "not both"),
        (SEARCH, 'method = "summed"\ncriteria = ["cc"]', "search.criteria: 'cc' cannot be searched on. Did you mean"),
        (SEARCH, '[experiments.f]\ndesign = "design.csv"', "criteria.c: the study has several experiments"),
        (SEARCH, '[criteria.c_p]\nfit = "parameters"\n[criteria."c_p "]\nfit = "parameter"', "'parameters'?"),
    ],
    ids=lambda value: value[:30],
)
def test_an_added_mistake(folder, after, line, expected):
    assert expected in refusal(folder, GOOD.replace(after, f"{after}\n{line}"))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (GOOD, "", "the key 'experiments' is missing"),
        ("seed = 3", "seed = -1", "seed: should be greater than or equal to 0"),
        ("seed = 3", f"seed = {2**63}", "does not fit in 64 bits"),
        ('"s"', '" "', "must be 1 to 100 printable characters"),
        ("[theories.t]", "[theory.t]", "Did you mean 'theories'?"),
        ("[theories.t]", "[theories]", "theories.model: expected a table"),
        ("[theories.t]", "[[theories]]", "theories: expected a table"),
        ('[theories.t]\nmodel = "context"', "[theories]", "theories: needs at least 1 entry"),
        ('model = "context"', "", "theories.t: the key 'model' is missing"),
        ('"context"', '"mine.py"', "theories.t.model: the model file"),
        ('"context"', '"mine.R"', "Your own model is a .py file"),
        ('"context"', '"grpc://host"', "Write it like grpc://localhost:50051"),
        ('"context"', '"a\\u0000.py"', "theories.t.model"),
        ('"context"', f'"{"a" * 300}.py"', "theories.t.model"),
        ('"design.csv"', '""', "experiments.e.design: expected a file's path"),
        ('measure = "p"', "", "criteria.c: `measure` must name what the model predicts"),
        ('measure = "p"', 'measure = ["p", "p"]', "each once"),
        ('measure = "p"\ndata = "human.csv"', 'fit = "parameters"', "at least one must be a fit to data"),
        ("criteria.c", "criteria.global", "Rename it"),
        ("criteria.c", 'criteria."a.b"', "Rename it"),
        ("criteria.c", "criteria.a.b", "criteria.a: unknown key 'b'"),
    ],
    ids=lambda value: value[:30],
)
def test_a_changed_line(folder, old, new, expected):
    assert expected in refusal(folder, GOOD.replace(old, new))


def test_the_study_file_is_checked_before_its_tables_and_designs_before_data(folder):
    text = GOOD.replace("design.csv", "no-design.csv").replace("human.csv", "no-data.csv")
    assert "theories.t.model" in refusal(folder, text.replace("context", "mine.py"))
    assert "no-design.csv" in refusal(folder, text)


@pytest.mark.parametrize(
    "saved",
    [GOOD.replace("\n", "\r\n"), GOOD.replace("\n", "\r"), GOOD.encode("utf-8-sig"), GOOD.encode("utf-16")],
    ids=["crlf", "cr", "byte-order mark", "utf-16"],
)
def test_however_it_is_saved(folder, saved):
    assert load(folder, saved).to_json() == load(folder, GOOD).to_json()


def test_defaults_and_the_seed(folder):
    study = load(folder, GOOD.replace('name = "s"\nseed = 3\n', "").replace("[search]", ""))
    assert (study.name, study.seed, study.search.method) == (folder.path.name, 1, "auto")
    assert (study.criteria[0].fit, study.criteria[0].experiment) == ("sse", "e")
    assert load_study(folder.path, seed=0).seed == 0
    with pytest.raises(InputError, match="seed"):
        load_study(folder.path, seed=-1)


def test_a_models_path_is_relative_to_the_study(folder):
    folder.write("mine.py", "")
    assert load(folder, GOOD.replace("context", "mine.py")).theories["t"].model == str(folder.path / "mine.py")


def test_finding_a_study():
    with pytest.raises(InputError, match="Did you mean 'five-four'"):
        find_study("fivefour")
    with pytest.raises(InputError, match="neither a study file nor a bundled study"):
        find_study("x" * 5000)


@pytest.mark.parametrize("name", bundled_studies())
def test_bundled_studies_load(name):
    loaded = open_study(name)
    assert all(study.searched for study in (loaded.values() if isinstance(loaded, dict) else [loaded]))


def test_the_docs_list_every_key_and_their_examples_are_valid():
    docs = "".join((Path(__file__).parents[2] / "docs" / name).read_text() for name in ("study-file.md", "data.md"))
    for table in (StudyFile, ExperimentEntry, CriterionEntry, Theory, Search):
        assert [key for key in table.model_fields if f"`{key}`" not in docs] == []
    examples = re.findall(r"```toml\n(.*?)```", docs, re.DOTALL)
    assert examples
    for example in examples:
        StudyFile.model_validate(tomllib.loads(GOOD) | tomllib.loads(example))
