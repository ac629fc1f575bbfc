"""Files as people save them give the clean file's result, or a refusal that names the place."""

import gzip
import os

import pytest

from cogfront.study.tables import grid, text_grid

CLEAN = "item,p,note\nE1,0.97,é\nE2,1.234,\nE3,-0.5,x\n"
SEMICOLONS = CLEAN.replace(",", ";")

SAME = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "separator line": "sep=|\n" + CLEAN.replace(",", "|"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows": CLEAN.encode("cp1252"),
    "title": "Results, by item\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "title over decimal commas": "Results, by item\nLab 2, May\n" + SEMICOLONS.replace(".", ","),
    "export details": "Exported,2024,by\nRows,3,all\n\n" + CLEAN,
    "empty rows": CLEAN.replace("E2", "\n,,\n  \nE2") + ",,\n\n",
    "case and spaces": " ITEM , P ,Note\n e1 , 0.97 ,\nE2\u00a0,1.234,\n\u200bE3,-0.5,\n",
    "quotes": '"item","p","note"\n"E1", "0.97","a,\nb"\n"E2","1.234",""\n"E3","-0.5","say ""x"""\n',
    "row order": "p,item\n-0.5,E3\n0.97,E1\n1.234,E2\n",
    "percentages": "item,p\nE1,97%\nE2,123.4 %\nE3,-50%\n",
    "exponents and signs": "item,p\nE1,9.7E-1\nE2,+1.234\nE3,−.5\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "row names": ",item,p\n0,E1,0.97\n1,E2,1.234\n2,E3,-0.5\n",
}


@pytest.mark.parametrize("name", SAME)
def test_same_as_clean(folder, name):
    criterion = folder.criterion(SAME[name])
    assert (criterion.row_of, criterion.value) == ([0, 1, 2], [0.97, 1.234, -0.5])


@pytest.mark.parametrize("name", [name for name in SAME if name not in ("row order", "export details")])
def test_design_same_as_clean(folder, name):
    design = folder.load("item,q\nE1,1\n", 'measure = "q"', design=SAME[name]).experiments["e"]
    assert [cell.upper() for cell in design.design[design.key[0]]] == ["E1", "E2", "E3"]
    assert list(design.design.values())[1] == [0.97, 1.234, -0.5]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "Größe", "naïve – €5", "Ångström µ"])
def test_accents_survive(folder, encoding, word):
    design = folder.design(f"item,word\nE1,{word}\n".encode(encoding))
    assert design.design["word"] == [word]


def test_accents_match_however_they_are_composed(folder):
    assert folder.criterion("item,p\ncafe\u0301,1\n", design="item\nthé\ncafé\n").row_of == [1]


@pytest.mark.parametrize("cell", ["", "NA", "na", "n/a", "NaN", "#N/A", ".", "-", "NULL"])
def test_not_measured(folder, cell):
    assert folder.criterion(f"item,p\nE1,0\nE2,{cell}\nE3,1\n").row_of == [0, 2]


@pytest.mark.parametrize(
    ("data", "options", "values"),
    [
        ('item,p\nE1,"1,234"\n', 'decimal = "."', [1234]),
        ('item,p\nE1,"1,234"\n', 'decimal = ","', [1.234]),
        ("item;p\nE1;1.234\nE2;1.234,5\n", 'decimal = ","', [1234, 1234.5]),
        ('item,p\nE1,"1,234.5"\nE2,"1,234,567"\nE3,1 234\n', "", [1234.5, 1234567, 1234]),
        ("item,p\nE1,TRUE\nE2,false\n", "", [1, 0]),
        ("item,p\nE1,-999.0\nE2,timeout\nE3,2\n", 'missing = [-999, "Timeout"]', [2]),
        ("item,p\nE1,1500\n", "scale = 0.001", [1.5]),
        ("item,p\nE1,0\nE2,7%\n", "", [0, 0.07]),
        ("item p\nE1  0.5\n", 'delimiter = " "', [0.5]),
        ("item,p\nitem,p\nE1,2\n", "header_row = 2", [2]),
        ("stimulus,p\nE1,2\n", 'rename = { Stimulus = "item" }', [2]),
        ("item,p\nunit,ms\nE1,2\nTotal,2\n", 'exclude = { item = ["unit", "total"], p = { min = 5 } }', [2]),
    ],
)
def test_options(folder, data, options, values):
    assert folder.criterion(data, options).value == values


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ('item,p\nE1,"1,234"\n', "human.csv, row 2, column 'p': '1,234' could be 1.234 or 1234"),
        ("item;p\nE1;1,234\n", "row 2, column 'p': '1,234' could be"),
        ("item;p\nE1;1.234\nE2;987\n", "row 2, column 'p': '1.234' could be"),
        ("item;p\nE1;0,5\nE2;1.234\n", "row 3, column 'p': '1.234' could be"),
        ("item;p\nE1;0,5\nE2;0.5\n", "row 2, column 'p': '0,5' has \",\" for a decimal mark"),
        ('item,p\nE1,"0,5"\n', 'decimal = ","'),
        ("item,p\nE1,0,5\nE2,1\n", "row 2: has 3 cells, but the header (row 1) names 2"),
        ("item,p,q\nE1,1,2\nE2,1\n", "row 3: has 2 cells"),
        ("Title\n\nitem,p\nE1,1\n\nE2,about 2\n", "row 6, column 'p': 'about 2' is not a number"),
        ("item,p\nE1,#DIV/0!\n", "'#DIV/0!' is not a number"),
        ("item,p\nE1,inf\n", "'inf' is not a number"),
        ("item,p\nE1,1e999\n", "is not a finite number"),
        ("item,p\nE1,1e300\n", "too large"),
        ("item,p\nE1,1_0\n", "is not a number"),
        ("item,p\nE1,50%\nE2,50\n", "row 3, column 'p': '50' has no % sign"),
        ("item,p\nE1,1\nE22,1\n", "row 3, column 'item': 'E22' is not in the design, design.csv. Did you mean 'E2'?"),
        ("item,p\nE1,1\n,1\n", "row 3, column 'item': the empty cell is not in the design"),
        ("item,p\nE1,1\nE2,1\ne1,1\n", "row 4: gives a second value for item = 'E1', after human.csv, row 2"),
        ("item,p,p \nE1,1,2\n", "columns 2 and 3 are both 'p'"),
        ("item,pp\nE1,1\n", "criteria.c: human.csv: has no column 'p'. Did you mean 'pp'?"),
        ("item|p\nE1|1\n", "set `delimiter`"),
        ('item,p\nE1,"1\nE2,2\n', "row 2: cannot be split into cells"),
        ("item,p\nE1,\n", "there are no values for 'p'"),
        ("item,p\n", "has no rows of data"),
        ("", "human.csv: is empty"),
        (b"PK\x03\x04\x00\x00\x81\x8d", "is not text"),
    ],
)
def test_refusals(folder, data, expected):
    assert expected in folder.refusal(data)


def test_padded_keys_are_not_numbers(folder):
    assert "That has '01'" in folder.refusal("item,p\n1,5\n", design="item\n01\n02\n")
    assert "That has '1'" in folder.refusal("item,p\n01,5\n", design="item\n1\n2\n")
    assert "'1' may or may not be the same as '01'" in folder.refusal("item,p\n1,5\n", design="item\n01\n1\n")
    assert "'1.10' may or may not be the same as '1.1'" in folder.refusal("item,p\n1,5\n", design="item\n1.1\n1.10\n")
    assert folder.criterion("item,p\n1,5\n", design="item\n01\n1\n", experiment='text = "item"').row_of == [1]
    assert folder.criterion("item,p\n2.0,5\n1e+05,6\n", design="item\n1\n2\n100000\n").row_of == [1, 2]


def test_case_tells_keys_apart_only_when_asked(folder):
    assert "list the column in `text`" in folder.refusal("item,p\nA,5\n", design="item\na\nA\n")
    assert folder.criterion("item,p\nA,5\n", design="item\na\nA\n", experiment='text = "item"').row_of == [1]


def test_a_gzipped_file(folder):
    folder.write("human.csv.gz", gzip.compress(CLEAN.encode()))
    assert folder.criterion("", 'data = "human.csv.gz"').value == [0.97, 1.234, -0.5]
    folder.write("human.csv.gz", gzip.compress(CLEAN.encode())[:-9])
    assert "cannot be read" in folder.refusal("", 'data = "human.csv.gz"')


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("humans.csv", "humans.csv: does not exist. Did you mean 'human.csv'?"),
        ("raw\\\\human.csv", "forward slashes"),
        ("raw\\number.csv", "forward slashes"),
        ("pipe", "is not a file"),
        (".", "is not a file"),
        ("old.xls", "Save it as .xlsx or CSV"),
        ("raw/*.csv", "matches 0 files"),
    ],
)
def test_bad_paths(folder, path, expected):
    os.mkfifo(folder.path / "pipe")
    assert expected in folder.refusal("", f'data = "{path}"')


def test_a_very_long_cell_does_not_stall_the_reading(folder):
    assert "is not a number" in folder.refusal("item;p\nE1;" + "1" * 130_000 + "x\n")


def test_limits(folder):
    assert "limit of 2,000,000 rows" in folder.refusal("item,p\n" + "\n" * grid.MOST_ROWS)
    assert "limit of 20,000 columns" in folder.refusal("," * 50_000 + "\n")
    with (folder.path / "big.csv").open("wb") as file:
        file.truncate(grid.MOST_BYTES + 1)
    assert "limit of 128 MB" in folder.refusal("", 'data = "big.csv"')


def test_the_size_limit_is_on_what_a_gzipped_file_holds(folder, monkeypatch):
    monkeypatch.setattr(text_grid, "MOST_BYTES", 1 << 20)
    folder.write("big.csv.gz", gzip.compress(b"0" * (2 << 20)))
    assert "limit of 1 MB" in folder.refusal("", 'data = "big.csv.gz"')
