"""Damaged input either loads or is refused in words. Any other exception fails the test."""

import io
import os
import random
import re
import zipfile
from collections import Counter

import openpyxl
import pytest

from cogfront.study.criterion_entry import CriterionEntry
from cogfront.study.designs import ExperimentEntry
from cogfront.study.file import StudyFile, open_study
from cogfront.study.study import Study, Theory
from cogfront_adapter.errors import InputError

ROUNDS = int(os.environ.get("COGFRONT_FUZZ_ROUNDS", 300))
STUDY = """\
seed = 1
[experiments.e]
design = "design.csv"
key = ["item", "block"]
settings = { a = 1 }
tables = { t = "design.csv" }
[criteria.long]
measure = ["p", "rt"]
data = "long.csv"
participant = "who"
trials = ["trial"]
where = { trial = { max = 5 } }
[criteria.wide]
measure = "p"
data = "wide.xlsx"
across = ["item", "block"]
participant = "who"
total = 4
fit = "binomial"
[criteria.sets]
measure = "p"
data = "means.csv"
each_column = "s*"
n = "n"
participant = "who"
[theories.t]
model = "context"
parameters.c = { min = 0, max = 1 }
[search]
method = "nsga2"
"""
KEYS = sorted({key for table in (StudyFile, ExperimentEntry, CriterionEntry, Theory) for key in table.model_fields})
VALUES = r"""
    0 1 -1 2.5 1e308 nan inf true "" "*" "{}" "{item}" "who" "item" "p" "trial" "block" "," "participant" []
    {} [[]] [1,"p"] ["p","p"] ["who"] {who=1} {who="a"} {p="item"} {p={min=1}} {item=[1]} {file="x"}
    "long.csv" "*.csv" "wide.xlsx" "/" "\u0000" "scaled" "gaussian" 2024-01-01 9223372036854775807
"""
PIECES = '0|01|-1|1e999|1e-999%|1,234|1.5|50%|%|"|,|;|NA|e1|E2|who|²|١|true|#|\0|\ufeff|sep=|mean||\n|\t'


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["who", "E1_1", "E1_2", "E2_1"], ["a", 1, 2, 3], ["b", 0, None, 4]):
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


FILES = {
    "study.toml": STUDY.encode(),
    "design.csv": b"item,block,x\nE1,1,0.5\nE1,2,1\nE2,1,2\n",
    "long.csv": b"who;item;block;trial;p;rt\na;E1;1;1;1;0,5\na;E1;1;2;0;0,7\nb;E2;1;1;1;1,5\nb;E1;1;1;1;2\n",
    "means.csv": b"who,item,block,s1,s2,n\na,E1,1,0.5,0.2,9\nb,E2,1,0.1,0.3,9\n",
    "wide.xlsx": workbook(),
}


def with_other_keys(rng, content):
    lines = content.decode().splitlines()
    for _ in range(rng.randint(1, 2)):
        index = rng.randrange(len(lines))
        key = lines[index].split(" = ")[0] if rng.random() < 0.4 else rng.choice(KEYS)
        lines[index : index + lines[index].startswith(f"{key} =")] = [f"{key} = {rng.choice(VALUES.split())}"][
            : rng.randint(0, 5)
        ]
    return "\n".join(lines).encode()


def with_other_cells(rng, content):
    parts = re.split(r'([,;\n<>"])', content.decode())
    for _ in range(rng.randint(1, 3)):
        parts[rng.randrange(len(parts))] = rng.choice(PIECES.split("|"))
    return "".join(parts).encode()


def with_other_bytes(rng, content):
    start = rng.randrange(len(content))
    return content[:start] + rng.randbytes(rng.randint(0, 3)) + content[start + rng.choice([0, 1, 5, 9999]) :]


def with_other_xml(rng, content):
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(saved, "w") as new:
        target = rng.choice(["xl/workbook.xml", "xl/_rels/workbook.xml.rels", *["xl/worksheets/sheet1.xml"] * 4])
        for name in old.namelist():
            new.writestr(name, with_other_cells(rng, old.read(name)) if name == target else old.read(name))
    return saved.getvalue()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("top", ["", 'per = "participant"\n'], ids=["group", "participants"])
@pytest.mark.parametrize(
    ("names", "damage"),
    [
        (["study.toml"], with_other_keys),
        (["design.csv", "long.csv", "means.csv"], with_other_cells),
        (list(FILES), with_other_bytes),
        (["wide.xlsx"], with_other_xml),
    ],
    ids=["keys", "cells", "bytes", "xml"],
)
def test_damage(folder, top, names, damage):
    rng, outcomes = random.Random(top), Counter()
    files = FILES | {"study.toml": top.encode() + FILES["study.toml"]}
    for name, content in files.items():
        folder.write(name, content)
    open_study(folder.path)
    for _ in range(ROUNDS // 2):
        name = rng.choice(names)
        folder.write(name, damage(rng, files[name]))
        try:
            loaded = open_study(folder.path)
        except InputError as error:
            assert str(error).startswith(str(folder.path / "study.toml"))
            assert len(str(error)) < 1500
            outcomes["refused"] += 1
        else:
            for study in loaded.values() if isinstance(loaded, dict) else [loaded]:
                assert Study.model_validate_json(study.to_json()).experiment_messages == study.experiment_messages
            outcomes["loaded"] += 1
        folder.write(name, files[name])
    assert outcomes["refused"] and outcomes["loaded"]
