import pytest
from languages.command_models import THREE_ROWS

from cogfront_adapter.command.model_file import ModelFile
from cogfront_adapter.errors import Refused

VALID = 'command = ["sh", "run.sh"]\nmeasures = ["y"]\n'


def load(folder, text, encoding="utf-8"):
    (folder / "mine.toml").write_bytes(text.encode(encoding))
    return ModelFile(folder / "mine.toml")


def test_a_model_is_stochastic_unless_it_says_otherwise(tmp_path):
    model = load(tmp_path, VALID).describe(None)
    assert (model.name, model.stochastic, model.default_runs, model.batch_size) == ("mine", True, 100, 1)


@pytest.mark.parametrize("edited", ["run.sh", "rules.txt"])
def test_the_version_follows_the_files_that_are_named(tmp_path, edited):
    for name in ("run.sh", "rules.txt", "notes.md"):
        (tmp_path / name).write_text("one")
    text = VALID + 'files = ["*.txt"]\n'
    first = load(tmp_path, text).version
    (tmp_path / "notes.md").write_text("two")
    assert load(tmp_path, text).version == first
    (tmp_path / edited).write_text("two")
    assert load(tmp_path, text).version != first
    assert load(tmp_path, text + 'version = "2.1"').version == "2.1"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_way_a_file_is_saved_makes_no_new_version(tmp_path, encoding):
    version = load(tmp_path, VALID).version
    assert load(tmp_path, ("# Modèle\n" + VALID).replace("\n", "\r\n"), encoding).version == version
    assert load(tmp_path, VALID + "stochastic = false").version != version


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('command = "Rscript m.R"\nmeasures = ["y"]', "command: write it as a list"),
        ('command = ["a"]', "'measures' is missing"),
        ('command = ["a"]\nmeasures = ["y", "y"]', "listed twice"),
        (VALID + "stocastic = true", "Did you mean 'stochastic'"),
        (VALID + 'name = "a b"', "name: the model name 'a b'"),
        (VALID + 'files = ["gone.R"]', "'gone.R' matches no file"),
        (VALID + "restart_after = 0", "restart_after"),
        (VALID + "[parameters]\nc = { min = 2, max = 1 }", r"parameters\.c: min \(2\) is above max"),
        (VALID + "[parameters]\nc = { min = .5, max = 1 }", "not valid TOML"),
    ],
)
def test_a_wrong_file_is_refused_by_place(tmp_path, text, message):
    with pytest.raises(Refused, match=rf"mine\.toml: .*{message}"):
        load(tmp_path, text)


def test_a_design_without_a_needed_column_is_refused(tmp_path):
    with pytest.raises(Refused, match=r"needs the design column 'items'\. Did you mean 'item'"):
        load(tmp_path, VALID + 'columns = ["x", "items"]').describe(THREE_ROWS)
