"""`cogfront new`."""

import os
import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cogfront_adapter.errors import InputError
from cogfront_adapter.names import is_plain
from cogfront_adapter.shipped import shipped

app = typer.Typer(help="Write working files to start from.", no_args_is_help=True, rich_markup_mode=None)


class Language(StrEnum):
    PYTHON = "python"
    LISP = "lisp"
    R = "r"
    OCTAVE = "octave"
    NODE = "node"
    ACT_R = "act-r"


_STUDY = """\
# Data: the 5-4 task of Medin & Schaffer (1978), as given by Lane & Gobet. Put your own design and data in their place.
name = "example"

[experiments.five_four]
design = "design.csv"  # one row for each thing predicted
key = ["item"]

[criteria.sse]
experiment = "five_four"
measure = "p_a"  # what the model predicts
data = "human.csv"
column = "first"
fit = "sse"

[theories.mine]
model = "{model}"

[search]
budget = 2000  # evaluations
"""


@app.command()
def model(
    folder: Annotated[Path, typer.Argument(help="The folder to write.")] = Path("my-model"),
    language: Annotated[Language, typer.Option(case_sensitive=False)] = Language.PYTHON,
) -> None:
    """Write a model that works, with a study that fits it."""
    example = "lisp/paired-associates" if language is Language.ACT_R else f"{language}/example"
    sources = [path for path in shipped(f"adapters/{example}").iterdir() if path.is_file()]
    entry = "model.py" if language is Language.PYTHON else "model.toml"
    files = {}
    if language is not Language.ACT_R:
        sources += [shipped(f"studies/five-four/{name}") for name in ("design.csv", "human.csv")]
        files["study.toml"] = _STUDY.format(model=entry)
    files |= {path.name: path.read_text("utf-8") for path in sources}

    if taken := [str(folder / name) for name in sorted(files) if os.path.lexists(folder / name)]:
        raise InputError(f"{', '.join(taken)} would be overwritten. Name another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made a folder ({error.strerror}). Name another.") from None
    title = folder.resolve().name if is_plain(folder.resolve().name) else "my-model"
    for name, text in files.items():
        (folder / name).write_text(text.replace('"example"', f'"{title}"'), "utf-8")

    print(f"Wrote {', '.join(sorted(files))} in {folder}. Next:")
    if language is Language.ACT_R:
        print("  export ACTR_HOME=/path/to/your/actr7")
    print(f"  cogfront check {shlex.quote(str(folder / entry))}")
    print(f"  cogfront run {shlex.quote(str(folder / 'study.toml'))} --out {shlex.quote(str(folder / 'results'))}")
