"""Each format's folder holds records as that release wrote them. Never regenerate one: add a migration."""

import csv
import gzip
from pathlib import Path

import pytest

import cogfront
from cogfront.record.record import FILE_NAME, FORMAT
from cogfront.report.files import write_results

HERE = Path(__file__).parent
every_record = pytest.mark.parametrize(
    "stored", sorted(HERE.glob("format-*/*.sqlite.gz")), ids=lambda path: f"{path.parent.name}-{path.name}"
)


def unpack(stored, folder):
    (folder / FILE_NAME).write_bytes(gzip.decompress(stored.read_bytes()))
    return stored.name.removesuffix(".sqlite.gz")


def test_every_format_has_stored_records():
    assert {path.parent.name for path in HERE.glob("*/*.sqlite.gz")} == {f"format-{n + 1}" for n in range(FORMAT)}


@every_record
def test_a_stored_record_gives_the_front_that_it_gave_then(tmp_path, stored):
    method = unpack(stored, tmp_path)
    assert write_results(tmp_path).finished
    then, now = (
        list(csv.DictReader(path.read_text().splitlines()))
        for path in (stored.with_name(f"{method}.csv"), tmp_path / "front.csv")
    )
    assert [{column: row[column] for column in then[0]} for row in now] == then


@every_record
def test_a_stored_search_carries_on_from_its_checkpoint(tmp_path, stored):
    study = cogfront.Study.load(stored.parent / "study").with_search(method=unpack(stored, tmp_path), budget=60)
    history = study.run(tmp_path, progress=False).history
    assert history.groupby("theory")["evaluations"].max().tolist() == [60, 60]
    assert (history["evaluations"] == 30).sum() >= 2
