"""The record's file: opening it, locking it, and the facts about the study as a whole."""

import contextlib
import fcntl
import json
import os
import sqlite3
from collections.abc import Iterator
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from cogfront.study.study import Study
from cogfront_adapter.errors import CogfrontError, InputError

FILE_NAME = "record.sqlite"
FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"cogf")


class Record:
    """Writes become durable at `commit`. Readers see the record as it stood at one commit."""

    def __init__(self, folder: Path, *, writing: bool = False) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._lock = lock_folder(folder) if writing else None
        if not writing and not self.path.is_file():
            raise InputError(f"{folder}: holds no {FILE_NAME}. Name a folder that `cogfront run --out` has written.")
        try:
            with self._explained():
                self._connection = self._connect(writing)
        except BaseException:
            self._unlock()
            raise

    def _connect(self, writing: bool) -> sqlite3.Connection:
        # Without a log file, SQLite could read a write-protected folder only by creating one.
        sealed = not os.access(self.folder, os.W_OK) and not Path(f"{self.path}-wal").exists()
        uri = self.path.resolve().as_uri() + ("?immutable=1" if sealed else "")
        connection = sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if (tables or not writing) and application != _APPLICATION_ID:
            raise InputError(f"{self.path}: is not a cogfront record. Choose another folder.")
        if version > FORMAT:
            raise InputError(f"{self.path}: has format {version}, but this cogfront reads up to {FORMAT}. Upgrade it.")
        if not writing:
            connection.execute("BEGIN")
            return connection
        # A commit survives the death of the process. A power cut can lose the last ones, which are then run again.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if not tables:
            schema = files("cogfront.record").joinpath("schema.sql").read_text()
            connection.executescript(
                f"BEGIN; {schema} PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT;"
            )
        return connection

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise CogfrontError(
                f"{self.path}: {error}. Check that the disk has room and can be written to, then run the same command "
                "again: it resumes from what was recorded."
            ) from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path}: is damaged or is not a cogfront record ({error}).") from error

    def sql(self, statement: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(statement, values).fetchall()

    def commit(self) -> None:
        if self._connection.in_transaction:
            with self._explained():
                self._connection.commit()

    def roll_back(self) -> None:
        self._connection.rollback()
        vars(self).pop("study", None)

    def fact(self, name: str) -> Any:
        rows = self.sql("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set_fact(self, name: str, value: object) -> None:
        self.sql("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    @cached_property
    def study(self) -> Study:
        if not (rows := self.sql("SELECT value FROM facts WHERE name = 'study'")):
            raise InputError(f"{self.path}: holds no study yet.")
        return Study.model_validate_json(rows[0][0])

    def set_study(self, study: Study) -> None:
        self.sql("REPLACE INTO facts VALUES ('study', ?)", study.to_json())
        self.study = study

    def copy_to(self, path: Path) -> None:
        """Write the committed record as one self-contained file."""
        with self._explained(), contextlib.closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def close(self) -> None:
        self._connection.close()
        self._unlock()

    def _unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        os.close(os.open(folder, os.O_RDONLY))
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(
            f"{folder}: cannot be used as a folder for results ({error.strerror}). Choose another."
        ) from None


def lock_folder(folder: Path) -> int:
    make_folder(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise InputError(
            f"{folder}: another cogfront is writing here. Wait for it, or choose another folder."
        ) from None
    return descriptor
