"""What a model is handed, for the group and for each participant."""

import pytest

from cogfront.study.file import load_participants, load_study
from cogfront.study.study import Study
from cogfront.study.tables import text_grid
from cogfront_adapter.errors import InputError

BANDIT = "who,trial,choice,reward,rt\np10,1,1,0,0.5\np10,2,0,1,0.6\nP2,2,1,1,0.7\np2,1,0,0,0.8\np2,3,1,0,\n"
PER = 'per = "participant"'
OWN_DESIGNS = {"design": BANDIT, "top": PER}
CHOICE = 'data = "design.csv"\ncolumn = "choice"\nfit = "binomial"'


def test_cells(folder):
    design = folder.design(
        "item,whole,real,word,code,flag,none\nE1,1.0,1,none,0110,TRUE,\nNA,NA,2.5,NA,1000,False,\n3,3,-,na,1,true,\n"
    )
    assert repr(design.design) == repr(
        {
            "item": ["E1", "NA", "3"],
            "whole": [1, None, 3],
            "real": [1.0, 2.5, None],
            "word": ["none", None, "na"],
            "code": ["0110", "1000", "1"],
            "flag": [1, 0, 1],
            "none": [None, None, None],
        }
    )


def test_options(folder):
    text = "ITEM,x,y,z\nE1,1,NA,0\nE1,1,NA,5\nE2,one,b,0\nE3,3,c,0\n"
    options = 'key = "item"\ntext = ["x", "y"]\ndistinct = true\nexclude = { y = "c" }\n'
    expected = {"item": ["E1", "E2"], "x": ["1", "one"], "y": ["NA", "b"]}
    assert folder.design(text, options + 'ignore = "z"').design == expected
    assert folder.design(text, options + 'columns = ["x", "y"]').design == expected
    assert "row 3, column 'z': '5' differs from design.csv, row 2" in folder.refusal(design=text, experiment=options)


@pytest.mark.parametrize(
    ("design", "options", "expected"),
    [
        ("item,x\nE1,1\ne1,2\n", "", "experiments.e: design.csv, row 3: item = 'e1' is also in design.csv, row 2"),
        ("item,x\nE1,1\n,2\n", "", "row 3, column 'item': the empty cell must name the row"),
        ("item,x\nE1,1\nE2,l\n", "", "row 3, column 'x': 'l' is not a number"),
        ("item,x\nE1,a\nE2,#REF!\n", "", "is a spreadsheet's error"),
        ('item,x\nE1,"1,2"\n', "", "for a decimal mark"),
        ("item,x\nE1,1\nE2,2\nTotal,3\n", "", "row 4, column 'item': 'Total' looks like a summary"),
        ("item,,x\nE1,1,2\n", "", "column 2 holds values but has no name"),
        ("item,,x\nE1,b,c\nE2,d,e\n", "", "column 2 holds values but has no name"),
        ("item,x,x\nE1,1,2\n", "", "are both 'x'"),
        ("item,x\nE1,1\n", 'key = "itm"', "Did you mean 'item'?"),
        ("item,x\nE1,1\n", 'key = ["item", "Item"]', "each only once"),
        ("item,x\nE1,1\n", 'inputs = ["y"]', "has no column 'y'"),
        ("item,x\nE1,1\n", 'tables = { t = "no.csv" }', "experiments.e.tables.t: no.csv: does not exist"),
        ("item,x\nE1,1\n", 'participant = "x"', 'add per = "participant"'),
        ("item,p\nE1,1\n", "", "would show models what they are scored on"),
    ],
)
def test_refusals(folder, design, options, expected):
    assert expected in folder.refusal(design=design, experiment=options)


def test_stray_case_in_a_key_does_not_reach_the_model(folder):
    design = "kind,item\nEASY,E1\neasy,E1\neasy,E2\n"
    options = 'key = ["kind", "item"]\ndistinct = true'
    assert folder.design(design, options, "kind,item,p\neasy,E1,1\n").design["kind"] == ["easy", "easy"]
    assert "may or may not be the same" in folder.refusal(design=design.replace("EASY", "easy."), experiment=options)


def test_a_further_table_keeps_its_case(folder):
    folder.write("letters.csv", "letter,width\na,1\nA,2\n1,1\n")
    assert folder.design("item\nE1\n", 'tables = { t = "letters.csv" }').tables["t"]["letter"] == ["a", "A", "1"]


def test_a_row_may_really_be_called_total(folder):
    assert folder.design("item,x\nE1,1\nE2,2\ntotal,0\n").rows == 3
    assert folder.design("item,x\nE1,1\nE2,2\ntotal,3\n", 'text = "item"').rows == 3


def test_no_experiment_or_table_gets_a_scored_column(folder):
    study = folder.load(
        "",
        'experiment = "e"\ndata = "./design.csv"\nsd = "s"',
        design="item,x,p,s,g\nE1,1,0.5,1,a\nE1,2,0.7,1,b\n",
        experiment='where = { g = "b" }\ntables = { all = "design.csv" }\n'
        '[experiments.other]\ndesign = "design.csv"\nkey = "x"',
    )
    own, other = study.experiments.values()
    assert study.criteria[0].value == [0.7]
    assert list(own.design) == list(own.tables["all"]) == list(other.design) == ["item", "x", "g"]


def test_the_key_is_never_scored(folder):
    assert "is the design's key" in folder.refusal("", 'data = "design.csv"', design="p,x\n1,2\n")


def test_each_participant_has_a_design_and_data(folder, monkeypatch):
    reads, read_text = [], text_grid.read_text
    monkeypatch.setattr(text_grid, "read_text", lambda path, most: reads.append(path) or read_text(path, most))
    second = '\n[criteria.time]\nmeasure = "rt"\n[criteria.size]\nfit = "parameters"'
    experiment = 'participant = "who"\ninputs = ["choice", "reward"]'
    studies = folder.load("", CHOICE + second, experiment=experiment, **OWN_DESIGNS)
    assert len(reads) == 1
    assert list(studies) == ["P2", "p10"]
    design = studies["P2"].experiments["e"]
    assert design.design == {"trial": [2, 1, 3], "choice": [1, 0, 1], "reward": [1, 0, 0]}
    assert (design.key, design.inputs) == (["trial"], ["choice", "reward"])
    assert [one.value for one in studies["P2"].criteria] == [[1, 0, 1], [0.7, 0.8], []]
    assert [one.value for one in studies["p10"].criteria] == [[1, 0], [0.5, 0.6], []]
    assert Study.model_validate_json(studies["p10"].to_json()).criteria == studies["p10"].criteria
    assert {one.seed for one in load_participants(folder.path, seed=7).values()} == {7}


def test_a_scored_column_is_disclosed_only_as_an_input(folder):
    studies = folder.load("", CHOICE, experiment='participant = "who"\ninputs = "reward"', **OWN_DESIGNS)
    assert list(studies["p10"].experiments["e"].design) == ["trial", "reward", "rt"]


def test_participants_can_share_a_design(folder):
    data = "who,item,p\nb,E2,1\nb,E2,3\na,E3,5\na,E1,6\n"
    a, b = folder.load(data, 'participant = "who"\ntrials = true', top=PER).values()
    assert a.experiments == b.experiments
    assert (a.criteria[0].row_of, a.criteria[0].value) == ([0, 2], [6, 5])
    assert (b.criteria[0].value, b.criteria[0].sd, b.criteria[0].n) == ([2], [2**0.5], [2])


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("who,trial,p\np2,1,1\n", "human.csv: has no rows for the participant 'p10', who is in design.csv"),
        ("who,trial,p\np2,1,1\np10,1,1\np3,1,1\n", "row 4, column 'who': 'p3' has no rows in the design"),
        ("who,trial,p\np2,3,1\np10,3,1\n", "row 3: the design has no row for this participant with trial = '3'"),
        ("who,trial,p\np2,1,1\np10,1,\n", "participant 'p10': there are no values"),
    ],
)
def test_participants_must_be_in_every_table(folder, data, expected):
    assert expected in folder.refusal(data, experiment='participant = "who"', **OWN_DESIGNS)


def test_each_loader_refuses_the_other_kind(folder):
    assert "name the data's column of them with `participant`" in folder.refusal(top=PER)
    with pytest.raises(InputError, match="asks for a fit of each participant"):
        load_study(folder.path)
    with pytest.raises(InputError, match="fits the group as a whole"):
        load_participants("five-four")
