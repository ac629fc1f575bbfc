"""Saves a tree of dataclasses as a `Checkpoint`: JSON and packed arrays, which any platform can read."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from cogfront_proto.arrays import Floats, pack, unpack
from cogfront_proto.v1.search_pb2 import Checkpoint

VERSION = 1
_IS_DATACLASS = "__dataclass_fields__"


def empty() -> Floats:
    """An array of a state that has yet to be filled."""
    return np.zeros((0, 0))


def save(state: object) -> Checkpoint:
    checkpoint, values = Checkpoint(version=VERSION), {}
    for path, owner, name in _leaves(state, ""):
        value = getattr(owner, name)
        if isinstance(value, np.ndarray):
            checkpoint.arrays[path].CopyFrom(pack(value))
        else:
            values[path] = value
    checkpoint.values_json = json.dumps(values, default=lambda number: number.item())
    return checkpoint


def restore(state: object, checkpoint: Checkpoint) -> None:
    """Fill in a freshly made state."""
    if checkpoint.version != VERSION:
        raise ValueError(
            f"a checkpoint has version {checkpoint.version}, but this cogfront reads {VERSION}. Upgrade it."
        )
    values = json.loads(checkpoint.values_json)
    for path, owner, name in _leaves(state, ""):
        setattr(owner, name, unpack(checkpoint.arrays[path]).copy() if path in checkpoint.arrays else values[path])


def settle(state: object) -> None:
    """Lay the arrays out as `restore` would. Rounding depends on layout, and a resumed search must round alike."""
    for _, owner, name in _leaves(state, ""):
        if isinstance(value := getattr(owner, name), np.ndarray):
            setattr(owner, name, np.ascontiguousarray(value))


def _leaves(node: Any, path: str) -> Iterator[tuple[str, object, str]]:
    for name, value in vars(node).items():
        if hasattr(value, _IS_DATACLASS):
            yield from _leaves(value, f"{path}{name}.")
        elif isinstance(value, list) and value and hasattr(value[0], _IS_DATACLASS):
            for index, item in enumerate(value):
                yield from _leaves(item, f"{path}{name}.{index}.")
        else:
            yield path + name, node, name
