"""The same measurements give the same criterion, however they are laid out."""

import csv
import itertools

import numpy as np
import pandas as pd
import pytest

from cogfront.study.file import load_study

DESIGN = "cond,block\neasy,1\neasy,2\nhard,1\nhard,2\n"
TWO_KEYS = {"design": DESIGN, "experiment": 'key = ["cond", "block"]'}
TRIALS = 'participant = "who"\ntrials = true'


@pytest.fixture(scope="module")
def trials():
    """Simulated, with unequal numbers of trials so that the order of averaging shows."""
    rng = np.random.default_rng(1)
    cells = itertools.product(["p1", "p2", "p10"], ["easy", "hard"], [1, 2])
    rows = [(*cell, trial) for cell in cells for trial in range(rng.integers(2, 9))]
    frame = pd.DataFrame(rows, columns=["who", "cond", "block", "trial"])
    return frame.assign(p=rng.integers(0, 2, len(frame)), rt=rng.lognormal(size=len(frame)))


def assert_cells(criterion, expected):
    assert criterion.value == pytest.approx(list(expected["mean"]), rel=1e-12)
    assert criterion.sd == pytest.approx(list(expected["std"]), rel=1e-12)
    assert criterion.n == list(expected["count"])


def test_every_layout_of_participants_agrees_with_pandas(folder, trials):
    means = trials.groupby(["who", "cond", "block"], as_index=False)[["p", "rt"]].mean()
    summary = {name: means.groupby(["cond", "block"])[name].agg(["mean", "std", "count"]) for name in ("p", "rt")}
    wide = means.pivot(index="who", columns=["cond", "block"], values=["p", "rt"])
    wide.columns = ["_".join(map(str, name)) for name in wide.columns]
    half = means.pivot(index=["who", "cond"], columns="block", values=["p", "rt"])
    half.columns = [f"{name} B{block}" for name, block in half.columns]
    long = means.melt(["who", "cond", "block"], var_name="what")
    long_summary = pd.concat(summary, names=["what"])
    wide_summary = summary["p"].add_prefix("p_").join(summary["rt"].add_prefix("rt_"))
    layouts = [
        (trials, TRIALS),
        (trials, 'participant = "who"\ntrials = "trial"'),
        (means, 'participant = "who"'),
        (wide.assign(age=20), 'participant = "who"\nacross = ["cond", "block"]'),
        (half, 'participant = "who"\nacross = "block"\ncolumn = ["p B{block}", "rt B{block}"]'),
        (long, 'participant = "who"\nmeasure_column = "what"\ncolumn = "value"'),
        (long_summary, 'measure_column = "what"\ncolumn = "mean"\nsd = "std"\nn = "count"'),
        (wide_summary, 'column = ["p_mean", "rt_mean"]\nsd = ["p_std", "rt_std"]\nn = 3'),
    ]
    for frame, options in layouts:
        criterion = folder.criterion(frame.to_csv(), f'measure = ["p", "rt"]\nfit = "t-sum"\n{options}', **TWO_KEYS)
        assert (criterion.measure_of, criterion.row_of) == ([0] * 4 + [1] * 4, [0, 1, 2, 3] * 2)
        assert_cells(criterion, long_summary)


def test_a_binomial_fit_counts_trials(folder, trials):
    pooled = trials.groupby(["cond", "block"]).p.agg(["mean", "std", "count", "sum"])
    each = trials.groupby(["who", "cond", "block"]).p.agg(["sum", "count", "mean"])
    answers = trials.assign(p=trials.p.map({1: "yes", 0: "no"}))
    for frame, options in [
        (trials, TRIALS),
        (trials, "trials = true"),
        (answers, 'trials = true\nequals = "YES"'),
        (pooled, 'column = "sum"\ntotal = "count"'),
        (each, 'participant = "who"\ncolumn = "sum"\ntotal = "count"'),
        (each, 'participant = "who"\ncolumn = "mean"\nn = "count"'),
    ]:
        assert_cells(folder.criterion(frame.to_csv(), f'fit = "binomial"\n{options}', **TWO_KEYS), pooled)


def test_row_order_changes_no_bit(folder, trials):
    for options in (TRIALS, "trials = true"):
        first, *others = (
            folder.criterion(
                trials.sample(frac=1, random_state=seed).to_csv(), f'measure = "rt"\n{options}', **TWO_KEYS
            )
            for seed in range(4)
        )
        assert all(other == first for other in others)


def test_equal_values_have_no_spread_at_all(folder):
    criterion = folder.criterion("who,item,p\n1,E1,0.1\n2,E1,0.1\n3,E1,0.1\n1,E2,4\n", 'participant = "who"')
    assert (criterion.value, criterion.sd, criterion.n) == ([0.1, 4], [0, None], [3, 1])


def test_a_file_for_each_participant(folder, trials):
    for who, own in trials.groupby("who"):
        folder.write(f"raw/{who}.csv", own.drop(columns="who").sample(frac=1, axis=1, random_state=len(own)).to_csv())
    stacked = 'data = "raw/*.csv"\nparticipant = "file"\ntrials = true'
    assert folder.criterion("", stacked, **TWO_KEYS) == folder.criterion(trials.to_csv(), TRIALS, **TWO_KEYS)
    folder.write("raw/p3.csv", "who,cond,block,trial,p,rt\n")
    assert "raw/p3.csv: has no rows" in folder.refusal("", stacked, **TWO_KEYS)
    folder.write("raw/p3.csv", "cond,block,trial,p\neasy,1,1,1\n")
    assert "raw/p3.csv: differs from raw/p1.csv in the column 'rt'" in folder.refusal("", stacked, **TWO_KEYS)
    folder.write("raw/p3.csv", "cond,block,trial,p,rt\neasy,1,1,1,1\neasy,1,2,x,1\n")
    assert "raw/p3.csv, row 3, column 'p'" in folder.refusal("", stacked, **TWO_KEYS)


def test_filters(folder, trials):
    options = (
        'trials = true\nwhere = { cond = "HARD", rt = { min = 0.3, max = 3 } }\nexclude = { who = ["p2"], trial = 0 }'
    )
    kept = trials.query("cond == 'hard' and 0.3 <= rt <= 3 and who != 'p2' and trial != 0")
    criterion = folder.criterion(trials.to_csv(), options, **TWO_KEYS)
    assert criterion.row_of == [2, 3]
    assert_cells(criterion, kept.groupby("block").p.agg(["mean", "std", "count"]))


def test_thirty_data_sets_from_one_entry(folder):
    wide = pd.DataFrame({f"set {k}": [k, k + 0.5] for k in range(30, 0, -1)}, pd.Index(["E1", "E3"], name="item"))
    by_column = folder.load(wide.to_csv(), 'each_column = "*"').criteria
    assert [(one.name, one.value) for one in by_column] == [(f"c_set_{k}", [k, k + 0.5]) for k in range(1, 31)]
    long = wide.reset_index().melt("item", var_name="set", value_name="p")
    assert folder.load(long.to_csv(), 'each = "set"').criteria == by_column
    assert folder.load(wide.T.rename_axis("set").to_csv(), 'each = "set"\nacross = "item"').criteria == by_column


def test_expanded_columns_have_their_own_spread(folder):
    criteria = folder.load("item,a,a_sd,b.1,b.1_sd\nE1,1,2,3,4\n", 'each_column = "*"\nsd = "{column}_sd"').criteria
    assert [(one.name, one.value, one.sd) for one in criteria] == [("c_a", [1], [2]), ("c_b_1", [3], [4])]


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        ("who,item,p\n1,E1,1\n1,E1,0\n", 'participant = "who"', "row 3: gives a second value"),
        ("t,item,p\n1,E1,1\n2,E1,0\n1,E1,1\n", 'trials = "t"', "row 4: gives a second value"),
        ("E1,E2,E3\n1,1,1\n2,2,2\n", 'across = "item"', "say what the rows are"),
        ("who,item,p\n1,E1,1\n,E2,0\n", 'participant = "who"', "row 3, column 'who': the empty cell"),
        ("who,item,p\n1,E1,1\n01,E2,0\n", 'participant = "who"', "'01' may or may not be the same as '1'"),
        ("who,E1,E2,E3\n1,1,1,1\nMean,1,1,1\n", 'participant = "who"\nacross = "item"', "looks like a summary"),
        ("E1,E2,E33\n1,1,1\n", 'across = "item"', "'E33' names no row of the design. Did you mean 'E3'?"),
        ("t,E1,E2,E3\n1,1,1,1\nMean,1,1,1\n", 'trials = true\nacross = "item"', "looks like a summary"),
        ("item,p\nE1,A\nE2,#REF!\n", 'equals = "A"', "is a spreadsheet's error"),
        ("a,b\n1,1\n", 'across = "item"', "no column is named after a row of the design"),
        ("a,b\n1,1\n", 'across = "items"', "Did you mean 'item'?"),
        ("a,b\n1,1\n", 'across = "item"\ncolumn = "a"', "must show where {item} stands"),
        ("item,p,n\nE1,5,4\n", 'total = "n"', "column 'p': '5' must be a whole count from 0 to its total"),
        ("item,p,n\nE1,0.5,4\n", 'total = "n"', "must be a whole count"),
        ("item,p,n\nE1,1,\n", 'total = "n"', "column 'n': the empty cell must be the number behind"),
        ("item,p,n\nE1,1,0\n", 'n = "n"', "column 'n': '0' must be"),
        ("item,p,s\nE1,1,-1\n", 'sd = "s"', "column 's': '-1' cannot be a standard deviation"),
        ("item,p,s\nE1,1,1\nE2,1,\n", 'sd = "s"\nfit = "scaled"', "There is none for item = 'E2'"),
        ("item,p\nE1,1\n", 'fit = "t-sum"', "needs the human standard deviation"),
        ("who,item,p,s\n1,E1,1,1\n", 'participant = "who"\nsd = "s"', "Remove `sd`"),
        ("item,p\nE1,97\n", 'fit = "binomial"\nn = 100', "'97' is not a proportion"),
        ("who,item,p\n1,E1,0.5\n2,E1,0.5\n", 'fit = "binomial"\nparticipant = "who"', "needs the number of trials"),
        ("item,p\nE1,A\n", 'equals = "AA"', "no row has 'AA' in the column 'p'"),
        ("g,item,p\nold,E1,1\n", 'where = { g = ["old", "yung"] }', "no row has 'yung' in the column 'g'"),
        ("g,item,p\n01,E1,1\n", "where = { g = 1 }", "no row has 1 in the column 'g'"),
        ("item,p\nE1,1\n", "where = { p = { min = 2 } }", "no row is left"),
        ("item,p\nE1,1\n", 'each_column = "set*"', "no column matches 'set*'"),
        ("item,m,v\nE1,q,1\n", 'measure_column = "m"\ncolumn = "v"', "no row has 'p' in the column 'm'"),
        ("item,s,p\n" + "".join(f"E1,{k},1\n" for k in range(251)), 'each = "s"', "expands to 251 criteria"),
    ],
)
def test_refusals(folder, data, options, expected):
    assert expected in folder.refusal(data, options)


def test_a_combination_that_the_design_lacks(folder):
    options = TWO_KEYS | {"design": DESIGN.replace("hard,2\n", "")}
    refusal = folder.refusal("cond,block,p\nhard,2,1\n", **options)
    assert "row 2: the design has no row with cond = 'hard', block = '2'" in refusal
    assert folder.criterion("cond,1,2\nhard,5,\n", 'across = "block"', **options).row_of == [2]


def test_the_bundled_study_has_the_papers_figures():
    criteria = {one.name: one for one in load_study("five-four").criteria}
    assert criteria["sse_1st"].value[:5] == [0.97, 0.97, 0.92, 0.81, 0.72]
    assert criteria["aad_time"].row_of == list(range(9))


def test_nosofsky_1994_trials_give_the_published_means(folder, outside):
    options = (
        f'data = "{outside}/nosof94_trials.csv.gz"\nmeasure = "error"\ntrials = ["prob", "subblock", "trial"]\n'
        'participant = "subj"\nwhere = { block = { max = 16 } }'
    )
    design = {
        "design": (outside / "nosof94.csv").read_text(),
        "experiment": 'key = ["type", "block"]\nignore = "error"',
    }
    criterion = folder.criterion("", options, **design)
    published = [float(row["error"]) for row in csv.DictReader(design["design"].splitlines())]
    assert criterion.value == pytest.approx(published, abs=0.00051)
    assert set(criterion.n) == {40}
