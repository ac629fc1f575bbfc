import csv
import io
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader
from report.studies import HOSTILE_CRITERION, HOSTILE_THEORY, NOTE, read_csv

from cogfront.report.csv_files import csv_text
from cogfront.report.export import export
from cogfront.report.tables.latex import escaped
from cogfront.report.tables.table import Table
from cogfront_adapter.errors import InputError


@pytest.fixture(scope="module")
def exported(written, tmp_path_factory):
    folder, results = tmp_path_factory.mktemp("exports"), written["awkward"]
    files = export(results, folder, [results.member("line", 2)])
    assert sorted(files) == sorted(folder.iterdir())
    return folder


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_every_export_carries_the_note(exported):
    readers = {
        ".svg": lambda path: NOTE in ElementTree.parse(path).getroot().itertext(),
        ".pdf": lambda path: NOTE in pdf_text(path),
        ".csv": lambda path: {row["study.note"] for row in read_csv(path)} == {NOTE},
        ".tex": lambda path: r"Simulated data: 100\% \textless{}made\textgreater{} \& up." in path.read_text(),
    }
    files = [path for path in exported.iterdir() if path.is_file()]
    assert {"front.pdf", "best-scores.tex", "member-2-line.svg", "predictions-noisy.csv"} <= {one.name for one in files}
    assert [path.name for path in files if not readers[path.suffix](path)] == []


def test_a_pdf_has_the_svgs_text_in_an_embedded_font(exported):
    printed = pdf_text(exported / "convergence.pdf").replace(" ", "")
    labels = [one.text for one in ElementTree.parse(exported / "convergence.svg").findall(".//{*}text")]
    assert HOSTILE_CRITERION in " ".join(labels)
    assert [label for label in labels if label.replace(" ", "") not in printed] == []
    content = (exported / "convergence.pdf").read_bytes()
    assert b"/FontFile2" in content
    assert b"/Type3" not in content


def test_no_cell_is_a_formula(exported, written):
    guarded = set()
    for path in [*exported.glob("*.csv"), *written["awkward"].folder.glob("*.csv")]:
        for row in read_csv(path):
            assert row["study.note"] == NOTE
            for cell in (*row, *row.values()):
                if cell.lstrip().startswith(("=", "+", "-", "@")):
                    float(cell)
                guarded.add(cell)
    assert {f"'{HOSTILE_THEORY}", f"'{HOSTILE_CRITERION}", "'=HYPERLINK(1)"} <= guarded


def test_a_line_break_cannot_start_a_row():
    text = csv_text(["reason"], [{"reason": "a\r=1"}, {"reason": "\t@b"}])
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["reason"], ["a\n=1"], ["'\t@b"]]


def test_latex_specials_are_escaped():
    assert escaped("a_b & 5% \\input{x} $#\n\n[β]") == r"a\_b \& 5\% \textbackslash{}input\{x\} \$\#  {[}$\beta${]}"


def test_a_wide_latex_table_loses_no_column(written):
    table = written["wide"].tables["best-scores"]
    latex = table.latex()
    assert latex.count(r"\begin{longtable}") > 1
    assert all(escaped(cell.text) in latex for row in table.cells for cell in row)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
def test_the_latex_compiles_and_shows_names_as_they_are(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "paper")
    names = ["[1]", "*", "!`a--b", '"q"|', "Δτ é", "^^5cinput"]
    Table("Odd", "", [{"name": name, "value": -1.5} for name in names]).save(folder / "data.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all-results.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    printed = pdf_text(folder / "all-results.pdf").replace(" ", "")
    assert all(part in printed for part in ("</script><iid=injected>", "50%\\input{x}", "[1]", "a--b", "5cinput"))


def test_a_notebook_can_show_and_save_a_figure(written, tmp_path):
    figure = written["two"].figures["front"]
    assert figure._repr_svg_().startswith("<svg")
    figure.save(tmp_path / "front.png")
    assert (tmp_path / "front.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"\.svg, \.pdf or \.png"):
        figure.save(tmp_path / "front.doc")
