"""One search's part of the record."""

from dataclasses import astuple, dataclass
from typing import NamedTuple

from cogfront.record.record import Record
from cogfront_proto.v1.search_pb2 import Checkpoint, Round
from cogfront_proto.v1.worker_pb2 import Block


class Tile(NamedTuple):
    """Genotypes x runs of a batch, as half-open ranges."""

    first_genotype: int
    end_genotype: int
    first_run: int
    end_run: int

    @property
    def area(self) -> tuple[slice, slice]:
        return slice(self.first_genotype, self.end_genotype), slice(self.first_run, self.end_run)

    @property
    def shape(self) -> tuple[int, int]:
        return self.end_genotype - self.first_genotype, self.end_run - self.first_run

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]


class StoredBlock(NamedTuple):
    round: int
    batch: int
    experiment: str
    tile: Tile
    block: Block


class Told(NamedTuple):
    """An event: one of the two is set."""

    budget: int | None = None
    round: int | None = None


@dataclass
class Marks:
    answered: int = 0
    budgets: int = 0
    converged: bool = False


class SearchLog:
    def __init__(self, record: Record, search: str) -> None:
        self._sql = record.sql
        self.search = search

    def marks(self) -> Marks | None:
        rows = self._sql("SELECT answered, budgets, converged FROM searches WHERE name = ?", self.search)
        return Marks(*rows[0]) if rows else None

    def set_marks(self, marks: Marks) -> None:
        self._sql("REPLACE INTO searches VALUES (?, ?, ?, ?)", self.search, *astuple(marks))

    def checkpoint(self) -> tuple[int, Checkpoint | None]:
        rows = self._sql("SELECT position, message FROM checkpoints WHERE search = ?", self.search)
        return (rows[0][0], Checkpoint.FromString(rows[0][1])) if rows else (0, None)

    def set_checkpoint(self, position: int, checkpoint: Checkpoint) -> None:
        self._sql("REPLACE INTO checkpoints VALUES (?, ?, ?)", self.search, position, checkpoint.SerializeToString())

    def events(self, start: int) -> list[Told]:
        query = "SELECT budget, round FROM events WHERE search = ? AND position >= ? ORDER BY position"
        return [Told(*row) for row in self._sql(query, self.search, start)]

    def add_event(self, position: int, event: Told) -> None:
        self._sql("INSERT INTO events VALUES (?, ?, ?, ?)", self.search, position, *event)

    def counts(self) -> tuple[int, int, int]:
        """How many events were told, how many rounds were proposed, and how many of those have finished."""
        events, finished = self._sql("SELECT count(*), count(round) FROM events WHERE search = ?", self.search)[0]
        return events, self._sql("SELECT count(*) FROM rounds WHERE search = ?", self.search)[0][0], finished

    def round(self, number: int) -> Round:
        """Rounds are numbered from 1."""
        rows = self._sql("SELECT message FROM rounds WHERE search = ? AND round = ?", self.search, number)
        return Round.FromString(rows[0][0])

    def add_round(self, number: int, message: Round) -> None:
        self._sql("INSERT INTO rounds VALUES (?, ?, ?)", self.search, number, message.SerializeToString())

    def blocks(self, number: int) -> list[StoredBlock]:
        return self._blocks("round = ? ORDER BY rowid", number)

    def failed_blocks(self, most: int) -> list[StoredBlock]:
        """The first blocks that hold a failed run."""
        return self._blocks("has_failures ORDER BY round, batch, first_genotype, first_run LIMIT ?", most)

    def _blocks(self, condition: str, value: int) -> list[StoredBlock]:
        rows = self._sql(f"SELECT * FROM blocks WHERE search = ? AND {condition}", self.search, value)
        return [StoredBlock(row[1], row[2], row[3], Tile(*row[4:8]), Block.FromString(row[9])) for row in rows]

    def add_block(self, stored: StoredBlock) -> None:
        values = (*stored[:3], *stored.tile, bool(stored.block.failure_counts), stored.block.SerializeToString())
        self._sql("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", self.search, *values)

    def erase(self) -> None:
        self._sql("DELETE FROM searches WHERE name = ?", self.search)
        for table in ("checkpoints", "events", "rounds", "blocks"):
            self._sql(f"DELETE FROM {table} WHERE search = ?", self.search)
