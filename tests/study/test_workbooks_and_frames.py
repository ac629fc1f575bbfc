import datetime
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from cogfront.study.file import StudyFile, read_study
from cogfront_adapter.errors import InputError

ROWS = [["item", "p"], ["E1", 0.97], ["E2", 1.234], ["E3", 2]]
DATA = 'data = "book.xlsx"'


def save(folder, change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(folder.path / "book.xlsx")


def test_a_table_anywhere_on_the_only_sheet_that_could_hold_it(folder):
    save(
        folder,
        empty=[],
        notes=[["Read me"], ["Run in May"]],
        results=[["Results"], [], *([None, *row] for row in ROWS)],
    )
    assert folder.criterion("", DATA).value == [0.97, 1.234, 2]
    assert folder.criterion("", f'{DATA}\ndecimal = ","').value == [0.97, 1.234, 2]


def test_sheets(folder):
    save(folder, design=[["item", "x"], [1, True], [2, False]], data=[["item", "p"], ["2", 0.5]])
    assert "has several sheets. Choose one with `sheet`: design, data" in folder.refusal("", DATA)
    assert "Did you mean 'data'?" in folder.refusal("", f'{DATA}\nsheet = "dta"')
    assert "Remove `sheet`" in folder.refusal("", 'sheet = "data"')
    study = folder.load("", f'{DATA}\nsheet = "Data"', experiment='design = "book.xlsx"\nsheet = "design"')
    assert study.experiments["e"].design == {"item": [1, 2], "x": [1, 0]}
    assert study.criteria[0].row_of == [1]


@pytest.mark.parametrize(
    ("cell", "shown"), [("#DIV/0!", "#DIV/0!"), ("=B2*2", "#UNCALCULATED!"), (datetime.date(2024, 5, 1), "2024-05-01")]
)
def test_a_broken_cell_is_not_taken_for_an_empty_one(folder, cell, shown):
    save(folder, results=[*ROWS[:3], ["E3", cell]])
    assert f"book.xlsx, sheet 'results', row 4, column 'p': '{shown}' is not a number" in folder.refusal("", DATA)


def test_a_merged_cell_fills_its_rows(folder):
    rows = [["item", "kind"], ["E1", "old"], ["E2", None], ["E3", None]]
    save(folder, lambda book: book["s"].merge_cells("B2:B3"), s=rows)
    assert folder.design("", 'design = "book.xlsx"').design["kind"] == ["old", "old", None]


def test_a_stray_far_cell_is_refused_before_the_sheet_is_laid_out(folder):
    save(folder, lambda book: book["s"].cell(1_000_000, 16_000, "x"), s=ROWS)
    assert "limit of 25,000,000 cells" in folder.refusal("", DATA)


def test_damaged_workbooks(folder):
    save(folder, s=ROWS)
    for content in (b"item,p\n", (folder.path / "book.xlsx").read_bytes()[:-200], b""):
        folder.write("book.xlsx", content)
        assert "cannot be read as a workbook" in folder.refusal("", DATA)


def study_of(design, data, tables=(), **criterion):
    written = StudyFile(
        experiments={"e": {"design": design, "tables": dict(tables)}},
        criteria={"c": {"measure": "p", "data": data, **criterion}},
        theories={"t": {"model": "context"}},
    )
    return read_study(written, Path(), "the study")


@pytest.mark.parametrize(
    "form",
    [
        dict,
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).set_index("item"),
        lambda columns: pd.DataFrame(columns).convert_dtypes().astype({"item": "category"}),
        lambda columns: {name: np.array(column) for name, column in columns.items()},
        lambda columns: {name: pd.Series(column) for name, column in columns.items()},
    ],
)
def test_frames_give_what_files_do(folder, form):
    design = {"item": ["E1", "E2", "E3"], "x": [1, 2, 3], "old": [True, False, True], "kind": ["A", None, "B"]}
    data = {"item": ["E3", "E2", "E1"], "p": [1.234, np.nan, 0]}
    from_files = folder.load(pd.DataFrame(data).to_csv(), design=pd.DataFrame(design).to_csv())
    study = study_of(form(design), form(data), {"a": form(design), "b": {"file": form(design), "where": {"x": 2}}})
    assert study.criteria == from_files.criteria
    assert study.experiments["e"].design == study.experiments["e"].tables["a"] == from_files.experiments["e"].design
    assert study.experiments["e"].tables["b"]["item"] == ["E2"]


def test_one_frame_as_design_and_data():
    frame = pd.DataFrame({"item": [1, 2], "p": [0.5, 0.25]})
    assert study_of(frame, frame).experiments["e"].design == {"item": [1, 2]}
    with pytest.raises(InputError, match="would show models what they are scored on"):
        study_of(frame, frame.copy())


def test_a_path_object(folder):
    folder.write("d.csv", "item,p\n1,0.5\n")
    assert study_of(folder.path / "d.csv", None).criteria[0].value == [0.5]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"item": [1, 2], "p": [1]}, "equally long"),
        ({"item": [1, 2], "p": 1}, "must be a list"),
        ({}, "has no rows"),
        (pd.DataFrame({"item": [1, 2], "p": [1, "x"]}), "the data frame, row 2, column 'p': 'x' is not a number"),
        (pd.DataFrame({"item": [1, 2], "p": [1, np.inf]}), "row 2, column 'p': 'inf' is not a finite number"),
    ],
)
def test_bad_frames(data, expected):
    with pytest.raises(InputError, match=expected):
        study_of({"item": [1, 2]}, data)


def test_a_csv_study_imports_nothing_heavy():
    script = "import sys, cogfront.study.file as f; f.load_study('five-four'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "scipy", "numba", "python_calamine", "grpc"} & set(modules)
