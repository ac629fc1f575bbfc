import shutil
import subprocess
import sys
from contextlib import suppress

import pytest
from report.studies import P, criterion, design, model, read_csv, study

from cogfront.carriers.local.carrier import Job, run_locally
from cogfront.report.files import write_files, write_results
from cogfront.report.findings import load_findings
from cogfront.report.results import Results
from cogfront_adapter.errors import InputError


def cogfront_report(*arguments):
    program = "import sys; from cogfront.cli import main; sys.modules['matplotlib'] = None; main()"
    return subprocess.run([sys.executable, "-c", program, "report", *arguments], capture_output=True, text=True)


def test_the_same_record_gives_the_same_files_without_matplotlib(written, tmp_path):
    original = written["awkward"].folder
    shutil.copy(original / "record.sqlite", tmp_path)
    done = cogfront_report(tmp_path)
    assert done.returncode == 0, done.stderr
    for name in ("front.csv", "history.csv", "front.svg", "report.html"):
        assert (tmp_path / name).read_bytes() == (original / name).read_bytes()


def test_a_running_study_is_reported_as_provisional(tmp_path):
    folder, gate, midway = tmp_path / "out", tmp_path / "gate", {}
    criteria = [criterion("fit", P), criterion("later", P[:3], held_out=True)]
    running = study("s", criteria, {"gated": model("gated")}, experiment=design(8) | {"settings": {"gate": str(gate)}})

    def report_once_there_are_scores(job, theories, awaited):
        with suppress(InputError):  # until the first commit, the record holds no study
            midway["scored"] = bool(load_findings(folder).scored)
        if midway.get("scored") and not gate.exists():
            try:
                midway["command"], midway["results"] = cogfront_report(folder), Results(folder)
                midway["files"] = {path.name: path.read_bytes() for path in folder.glob("[fr][re][op]*")}
            finally:
                gate.touch()

    run_locally([Job(running, folder)], 1, report_once_there_are_scores)
    assert midway["command"].returncode == 0, midway["command"].stderr
    assert "not yet confirmed" in midway["command"].stdout
    assert set(midway["files"]) == {"front.provisional.csv", "front.svg", "report.html"}
    assert all(b"Provisional: the study has not finished" in content for content in midway["files"].values())
    assert b"Provisional verdict" in midway["files"]["report.html"]
    assert all("not yet confirmed" in table.latex() for table in midway["results"].tables.values())

    # A slow report that began before the end must not replace the final files with provisional ones.
    write_results(folder)
    final = (folder / "report.html").read_text()
    assert write_files(midway["results"]).findings.finished
    assert (folder / "report.html").read_text() == final
    assert "Provisional" not in final.partition("<script")[0]
    assert not (folder / "front.provisional.csv").exists()
    assert all(float(row["fit.se"]) > 0 and row["later"] for row in read_csv(folder / "front.csv"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{folder}/nowhere"], "holds no record.sqlite"),
        (["{folder}", "--member", "line"], "such as context:12"),
        (["{folder}", "--member", "line:9999"], "has no member 9999"),
        (["{folder}", "--export", "{folder}/front.csv"], "cannot be used as a folder"),
    ],
)
def test_bad_input_is_explained(written, arguments, message):
    done = cogfront_report(*(one.format(folder=written["two"].folder) for one in arguments))
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False)
