import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from report.studies import HOSTILE_CRITERION, HOSTILE_THEORY, NOTE, TIME, P, line_predictions, read_csv
from scipy import stats

from cogfront.report.drawing.axes import Scale
from cogfront.report.drawing.shapes import Marks, Text
from cogfront.report.figures.style import Style
from cogfront.report.results import Results
from cogfront_adapter.errors import InputError

STUDIES = ["two", "awkward", "odd", "together", "hopeless", "wide", "long"]


def front_rows(results, theory):
    return [row for row in read_csv(results.folder / "front.csv") if row["theory"] == theory]


def texts(figure):
    return " ".join(shape.text for shape in figure.shapes if isinstance(shape, Text))


@pytest.mark.parametrize("name", ["two", "together"])
def test_every_members_predictions_are_its_models(written, name):
    results = written[name]
    rows = front_rows(results, "line")
    assert rows
    for number, row in enumerate(rows, 1):
        expected = line_predictions(float(row["param.a"]), float(row["param.b"]))
        shown = results.prediction_table("line", number).rows
        assert [one["predicted"] for one in shown] == pytest.approx(expected["p"] + expected["time"])
        assert [one["human"] for one in shown] == P + TIME


def test_a_stochastic_members_predictions_give_nearly_its_score(written):
    results = written["together"]
    [row] = front_rows(results, "noisy")
    residuals = [one["predicted"] - one["human"] for one in results.prediction_table("noisy").rows]
    score = -stats.norm.logpdf(residuals, scale=np.sqrt(np.mean(np.square(residuals)))).sum()
    assert abs(score - float(row["both"])) < float(row["both.se"])


def test_r_squared_and_rmse_use_all_the_rows_though_a_sample_is_drawn(written):
    results = written["long"]
    found = results.tables["agreement"].rows[0]
    row = front_rows(results, "line 1")[found["member"] - 1]
    predicted = line_predictions(float(row["param.a"]), float(row["param.b"]), 10_000)["p"]
    human = results.findings.study.criteria[0].value
    assert found["r_squared"] == pytest.approx(stats.pearsonr(predicted, human).statistic ** 2)
    assert found["rmse"] == pytest.approx(np.sqrt(float(row["data set 1"]) / 10_000))
    assert "a sample: 400 of 10,000 rows" in texts(results.prediction_figure("line 1"))


def test_r_squared_is_withheld_or_flagged_where_it_would_mislead(written):
    table = written["odd"].tables["agreement"]
    rows = {row["criteria"]: row for row in table.rows if row["theory"] == "fixed"}
    assert rows["falling"]["r_negative"]
    assert "(r < 0)" in table.cells[0][3].text
    assert [rows[name]["r_squared"] for name in ("flat", "one row", "gap")] == [None] * 3
    assert rows["one row"]["rmse"] == pytest.approx(0.3)
    assert rows["gap"]["rmse"] is None


def test_best_scores_stand_beside_the_baseline_and_the_noise_ceiling(written):
    results = written["two"]
    best = pd.DataFrame(results.tables["best-scores"].rows).set_index(["theory", "criterion"])
    front = pd.read_csv(results.folder / "front.csv")
    for (theory, criterion), row in best.iterrows():
        own = front[front.theory == theory]
        assert row.score == pytest.approx(own[criterion].min())
        assert row.se == pytest.approx(own[f"{criterion}.se"].iloc[row.member - 1])
    assert best.baseline["line", "accuracy"] == pytest.approx(8 * np.var(P))
    assert best.noise_ceiling["line", "speed"] == pytest.approx(8 * 0.3**2 / 9, rel=0.02)
    assert np.isnan(best.noise_ceiling["line", "accuracy"])


def test_held_out_scores_choose_no_member(written):
    def choices(results):
        theory = results.findings.theories[0]
        rows = [row for table in results.tables.values() for row in table.rows]
        return [row["member"] for row in rows if "member" in row], theory.spanning(4).tolist()

    results, changed = written["awkward"], Results(written["awkward"].folder)
    line = changed.findings.theories[0]
    line.front.scores[0 if line.compromise else 1, 2] = -1e6
    del line.compromise
    assert choices(changed) == choices(results)
    assert all(row["score"] > 0 for row in changed.tables["best-scores"].rows if row["held_out"])


def test_a_theory_that_lacks_a_measure_is_compared_on_what_it_shares(written):
    tables = written["awkward"].tables
    lacking = next(row for row in tables["best-scores"].cells if row[0].text == HOSTILE_CRITERION)
    assert lacking[3].text == "n/a"
    shared = pd.DataFrame(tables["shared-criteria"].rows)
    assert set(shared.criterion) == {"choices", "later"}
    outcomes = dict(zip(shared.theory, shared.outcome, strict=True))
    # The line survives in the whole study, on time. On the choices alone the curve beats it.
    assert written["awkward"].verdict.theories["line"].outcome == "survives"
    assert (outcomes[HOSTILE_THEORY], outcomes["line"]) == ("survives", "eliminated")
    assert "shared-criteria" not in written["two"].tables


def test_failures_are_counted_by_reason(written):
    tables = written["awkward"].tables
    [failure] = tables["failures"].rows
    assert failure["reason"].startswith("=cmd|")
    assert failure["percent_of_runs"] == pytest.approx(100 * failure["runs"] / (200 * 10))
    assert written["hopeless"].tables["searches"].rows[0]["state"] == "stopped"


def test_provenance_hashes_the_data_and_names_no_path(written):
    two, awkward = ({row["name"]: row["sha256"] for row in written[k].tables["data"].rows} for k in ("two", "awkward"))
    assert len({two["accuracy"], two["speed"], awkward["choices"], two["task"], awkward["task"]}) == 5
    page = (written["two"].folder / "report.html").read_text()
    assert np.__version__ in page
    assert "models/line.py" not in page


@pytest.mark.parametrize("name", STUDIES)
def test_figures_are_well_formed_carry_the_note_and_stay_in_their_frames(written, name):
    results = written[name]
    figures = [*results.figures.values(), *(results.prediction_figure(one.name) for one in results.findings.scored[:3])]
    for figure in figures:
        root = ElementTree.fromstring(figure.svg())
        assert NOTE in root.itertext()
        assert {element.tag.partition("}")[2] for element in root.iter()} <= {"svg", "desc", "rect", "path", "text"}
        assert not any(re.search("nan|inf", element.get("d", "")) for element in root.iter())
        for shape in figure.shapes:
            if isinstance(shape, Marks):
                assert ((shape.points >= 0) & (shape.points <= (figure.width, figure.height))).all()
    assert NOTE in ElementTree.parse(results.folder / "front.svg").getroot().itertext()
    assert (results.folder / "report.html").stat().st_size < 5_000_000


def test_marks_lie_where_the_axis_labels_say(written):
    results = written["two"]
    figure, line = results.figures["front"], results.findings.theories[0]
    ticks = [
        (shape.x, float(shape.text))
        for shape in figure.shapes
        if isinstance(shape, Text) and shape.anchor == "middle" and shape.size == 10
    ]
    warp = np.log if "accuracy (log)" in texts(figure) else np.asarray
    pixels, values = np.transpose(ticks)
    axis = np.polynomial.Polynomial.fit(warp(values), pixels, 1)
    seen = []
    for marks in figure.shapes:
        if isinstance(marks, Marks) and marks.tags["theory"] == "0" and marks.tags.get("members"):
            members = list(map(int, marks.tags["members"].split()))
            assert marks.points[:, 0] == pytest.approx(axis(warp(line.front.scores[members, 0])))
            assert (line.on_global_front[members] == marks.filled).all()
            seen += members
    assert sorted(seen) == list(range(len(line.front)))


def test_a_scale_holds_its_values_and_labels_them_apart():
    rng = np.random.default_rng(0)
    cases = [[0], [5, 5], [1e-300, 1e-200], [1e6, 1e6 + 0.01], [-3, 1e30], [1, 26], [101, 310]]
    cases += [rng.choice([0, 1, -7, 1e5]) + rng.random(2) * 10.0 ** rng.integers(-12, 12, 2) for _ in range(300)]
    for values in cases:
        for log in (None, True, False):
            scale = Scale.covering(values, log=log)
            assert scale.low < min(values) <= max(values) < scale.high
            assert 2 <= len({label for _, label in scale.ticks}) == len(scale.ticks) <= 7, values
            for at, label in scale.ticks:
                assert float(label.replace(",", "")) == pytest.approx(at)


def test_twenty_theories_differ_in_colour_or_outline():
    marks = [Style(position).marks(np.zeros((1, 2)), 1) for position in range(20)]
    assert len({(one.colour, one.outline) for one in marks}) == 20


@pytest.mark.parametrize(("theory", "number", "message"), [("lin", 1, "Did you mean 'line'"), ("line", 0, "from 1 to")])
def test_an_unknown_member_is_refused(written, theory, number, message):
    with pytest.raises(InputError, match=message):
        written["two"].member(theory, number)
