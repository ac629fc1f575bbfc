"""One theory's part of the record."""

from typing import NamedTuple

import numpy as np

from cogfront.record.record import Record
from cogfront.study.plan import Plan
from cogfront_proto.arrays import Floats
from cogfront_proto.v1.search_pb2 import Checkpoint


class HistoryRow(NamedTuple):
    round: int
    stage: str  # "search" or "confirm"
    evaluations: int
    genotypes: int
    best: Floats


class TheoryLog:
    def __init__(self, record: Record, theory: str) -> None:
        self._sql = record.sql
        self.theory = theory

    def plan(self) -> Plan | None:
        return None if (text := self._get("plan")) is None else Plan.model_validate_json(text)

    def set_plan(self, plan: Plan) -> None:
        self._set("plan", plan.model_dump_json())

    def standing(self) -> Checkpoint | None:
        message = self._get("standing")
        return Checkpoint.FromString(message) if isinstance(message, bytes) else None

    def set_standing(self, standing: Checkpoint) -> None:
        self._set("standing", standing.SerializeToString())

    def stopped(self) -> str:
        return str(self._get("stopped") or "")

    def set_stopped(self, reason: str) -> None:
        self._set("stopped", reason)

    def history(self) -> list[HistoryRow]:
        query = "SELECT round, stage, evaluations, count, best FROM history WHERE theory = ? ORDER BY round"
        return [HistoryRow._make([*row[:4], np.frombuffer(row[4], "<f8")]) for row in self._sql(query, self.theory)]

    def add_history(self, row: HistoryRow) -> None:
        self._sql("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)", self.theory, *row[:4], row.best.tobytes())

    def erase(self) -> None:
        self._sql("DELETE FROM theories WHERE name = ?", self.theory)
        self._sql("DELETE FROM history WHERE theory = ?", self.theory)

    def _get(self, column: str) -> str | bytes | None:
        rows = self._sql(f"SELECT {column} FROM theories WHERE name = ?", self.theory)
        return rows[0][0] if rows else None

    def _set(self, column: str, value: str | bytes) -> None:
        statement = f"INSERT INTO theories (name, {column}) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET {column} = ?"
        self._sql(statement, self.theory, value, value)
