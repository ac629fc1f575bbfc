import pytest

from cogfront.study.file import open_study
from cogfront_adapter.errors import InputError


class Folder:
    """Writes a one-criterion study with its files, and loads it."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        (self.path / name).parent.mkdir(exist_ok=True)
        (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def load(
        self, data="item,p\nE1,0.5\n", criterion="", *, design="item,x\nE1,1\nE2,2\nE3,3\n", experiment="", top=""
    ):
        self.write("design.csv", design)
        self.write("human.csv", data)
        defaults = {"measure": "p", "data": "human.csv", "design": "design.csv"}

        def completed(text, *keys):
            given = [line.split(" =")[0] for line in text.split("\n[")[0].splitlines()]
            return "".join(f'{key} = "{defaults[key]}"\n' for key in keys if key not in given) + text

        self.write(
            "study.toml",
            f"{top}\n[experiments.e]\n{completed(experiment, 'design')}\n"
            f"[criteria.c]\n{completed(criterion, 'measure', 'data')}\n[theories.t]\nmodel = 'context'\n",
        )
        return open_study(self.path)

    def criterion(self, *arguments, **options):
        (only,) = self.load(*arguments, **options).criteria
        return only

    def design(self, design, experiment="", data="item,p\nE1,0.5\n"):
        return self.load(data, design=design, experiment=experiment).experiments["e"]

    def refusal(self, *arguments, **options):
        with pytest.raises(InputError) as caught:
            self.load(*arguments, **options)
        assert str(caught.value).startswith(str(self.path / "study.toml"))
        return str(caught.value).replace(f"{self.path}/", "")


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
