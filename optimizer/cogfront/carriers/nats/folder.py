"""Ties a results folder to one study on a service, and copies that study's record into it."""

import contextlib
import secrets
import shutil
from pathlib import Path

from cogfront.aggregator.admission import admit
from cogfront.aggregator.standing import Standing
from cogfront.carriers.nats.client import Service
from cogfront.record.record import FILE_NAME, Record, make_folder
from cogfront.record.theory_log import TheoryLog
from cogfront.study.study import Study
from cogfront_adapter.errors import InputError
from cogfront_adapter.names import check_plain
from cogfront_adapter.text_file import read_text

HANDLE_FILE = "submitted.txt"


def new_handle(study: Study) -> str:
    stem = "".join(c if c.isascii() and c.isalnum() else "-" for c in study.name)[:40].strip("-")
    return f"{stem or 'study'}-{secrets.token_hex(5)}"


def handle_of(folder: Path, wanted: str | None = None) -> str | None:
    """The name on the service of the folder's study. Raises InputError if that is not `wanted`."""
    path = folder / HANDLE_FILE
    handle = read_text(path, 1 << 20).strip() if path.is_file() else None
    try:
        for name in (wanted, handle):
            if name is not None:
                check_plain(name, "study's name on the service")
    except ValueError as error:
        raise InputError(f"{'--as' if name is wanted else path}: {error}.") from None
    if handle and wanted and handle != wanted:
        raise InputError(f"{folder}: is for the study {handle!r}, not {wanted!r}. Write to another folder.")
    return handle or wanted


def tie(folder: Path, handle: str) -> None:
    if not (folder / HANDLE_FILE).is_file():
        make_folder(folder)
        draft = folder / f".{HANDLE_FILE}"
        draft.write_text(f"{handle}\n")
        draft.replace(folder / HANDLE_FILE)


def record_id_to_keep(folder: Path, study: Study) -> str:
    """The id of the folder's record, if it has results. Raises InputError if `study` does not continue it."""
    if not (folder / FILE_NAME).exists():
        return ""
    with Record(folder, writing=True) as record:
        return _id_to_keep(record, study)


def fetch(service: Service, handle: str, folder: Path) -> None:
    handle_of(folder, handle)
    service.studies([handle])  # an unknown name must leave no folder behind
    scratch = folder / ".fetching"
    with Record(folder, writing=True) as record, contextlib.ExitStack() as at_the_end:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        at_the_end.callback(shutil.rmtree, scratch)
        service.download(handle, scratch / FILE_NAME)
        fetched = at_the_end.enter_context(Record(scratch))
        kept = _id_to_keep(record, fetched.study)
        if kept and (kept != fetched.fact("id") or _is_ahead(record, fetched)):
            raise InputError(f"{folder}: holds results that the study {handle!r} does not. Write to another folder.")
        fetched.copy_to(record.path)  # one transaction, under the folder's lock
    tie(folder, handle)


def _id_to_keep(record: Record, study: Study) -> str:
    before: str | None = record.fact("id")
    try:
        admit(record, study)  # which gives a record with no results a new id
        return before if before and record.fact("id") == before else ""
    finally:
        record.roll_back()


def _is_ahead(record: Record, fetched: Record) -> bool:
    """Whether the study has been taken further here than on the service."""
    standings = [[Standing.load(TheoryLog(one, name)) for one in (record, fetched)] for name in fetched.study.theories]
    return any(len(ours.searched) and ours.evaluations > theirs.evaluations for ours, theirs in standings)
