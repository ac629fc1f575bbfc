import shutil
from typing import Annotated

import pytest
from compare.curves import Start, Y, curve_study, x_of

import cogfront
from cogfront import Choice, Failed, NotReproduced, Real, model


def version(*, error=0.0, fails=False, shapes=("straight", "bent"), shift=0):
    @model(name="mine", measures=["y"], runs=5)
    def mine(experiment, rng, a: Start, shape: Annotated[str, Choice(shapes)]):
        rng.random(shift)
        if rng.random() < 0.1 or fails:
            raise Failed("fell over")
        x = x_of(experiment)
        return {"y": (a + 0.5 * x ** (1 + (shape == "bent")) + rng.normal(0, 0.02, len(x))) * (1 + error * (x == 1))}

    return mine


def study(mine, **keys):
    return curve_study({"mine": mine}, {}, {"fit": "aad"}, **keys)


@pytest.fixture
def recorded(inline, tmp_path):
    return study(version(), seed=7).run(tmp_path / "out")


def test_the_same_model_passes_exactly(recorded):
    summary = cogfront.verify(recorded, study(version()))
    assert summary.tables["verification"].largest_difference.item() == 0 and not summary.digest.method


def test_a_new_version_that_gives_the_same_results_passes_and_says_so(recorded):
    old = version()

    @model(name="mine", measures=["y"], runs=5)
    def extended(
        experiment,
        rng,
        a: Start,
        shape: Annotated[str, Choice(["bent", "straight"])],
        gain: Annotated[float, Real(default=1)],
    ):
        return {"y": old(experiment, rng, a, shape)["y"] * gain * (1 + 1e-13)}

    summary = cogfront.verify(recorded, study(extended))
    assert "is a new version" in summary.digest.method[0]
    assert 0 < summary.tables["verification"].largest_difference.item() < 1e-9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"error": 1e-4}, r"mine \(version \w+, now \w+\): .* Member 1: y of 1.0 in task was 0\.\d+ and is now"),
        ({"fails": True}, r"now fails \(fell over\)"),
        ({"shift": 1}, "members differ"),
        ({"shapes": ["other", "bent"]}, "the parameter 'shape'"),
    ],
)
def test_a_changed_model_fails_with_what_differs(recorded, change, message):
    with pytest.raises(NotReproduced, match=message):
        cogfront.verify(recorded, study(version(**change)))


def test_changed_data_and_an_edited_front_fail(recorded):
    assert cogfront.verify(recorded, study(version(), y=Y * (1 + 2e-16)))
    with pytest.raises(NotReproduced, match="the criterion 'c0' or its data"):
        cogfront.verify(recorded, study(version(), y=Y + 1e-6))
    front = recorded.folder / "front.csv"
    front.write_bytes(front.read_bytes().replace(b"\n", b"\r\n"))
    assert cogfront.verify(recorded, study(version()))
    front.write_text(front.read_text().replace("true,0.", "true,0.0", 1))
    with pytest.raises(NotReproduced, match="differs from the record in row 2"):
        cogfront.verify(recorded, study(version()))


def test_a_reviewer_verifies_a_folder_that_has_moved(command_line, tmp_path):
    author, reviewer = tmp_path / "author", tmp_path / "reviewer"
    command_line("new", "model", author)
    cogfront.Study.load(author).with_search(budget=10).run(author / "out", workers=1)
    shutil.move(author, reviewer)
    status, printed = command_line("verify", reviewer / "out")
    assert status == 2 and "name it with --study" in printed
    assert command_line("verify", reviewer / "out", "--study", reviewer)[0] == 0
    (reviewer / "model.py").write_text((reviewer / "model.py").read_text().replace("guess / 2", "guess / 3"))
    status, printed = command_line("verify", reviewer / "out", "--study", reviewer)
    assert status == 1 and "sse was" in printed
