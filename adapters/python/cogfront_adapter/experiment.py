"""What a model is told about an experiment."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from cogfront_proto.v1 import fitness_pb2 as pb

Columns = dict[str, list[Any]]


@dataclass(frozen=True, eq=False)
class Experiment:
    """A design with its settings. It is hashable, so `functools.lru_cache` can keep what a model derives from it."""

    name: str
    design: Columns
    key: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, Columns] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(next(iter(self.design.values())))

    def to_message(self) -> pb.Experiment:
        message = pb.Experiment(
            name=self.name,
            design_json=json.dumps(self.design, separators=(",", ":")),
            key=self.key,
            settings_json=json.dumps(self.settings, sort_keys=True),
            tables_json=json.dumps(dict(sorted(self.tables.items())), separators=(",", ":")),
            inputs=self.inputs,
        )
        message.id = hashlib.sha256(message.SerializeToString(deterministic=True)).hexdigest()
        return message


_parsed: dict[str, Experiment] = {}
_MOST_PARSED = 256


def parse_experiment(message: pb.Experiment) -> Experiment:
    """Return the same object for the same id, so that a design is parsed and prepared once."""
    if known := _parsed.get(message.id):
        return known
    experiment = Experiment(
        name=message.name,
        design=json.loads(message.design_json),
        key=tuple(message.key),
        settings=json.loads(message.settings_json or "{}"),
        tables=json.loads(message.tables_json or "{}"),
        inputs=tuple(message.inputs),
    )
    if len(_parsed) >= _MOST_PARSED:
        _parsed.clear()
    if message.id:
        _parsed[message.id] = experiment
    return experiment
