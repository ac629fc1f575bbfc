"""NumPy arrays to and from `Array` messages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogfront_proto.v1.array_pb2 import Array

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_DTYPES = ("<f8", "<f4", "<i8", "|b1")


def pack(array: NDArray[Any]) -> Array:
    return Array(dtype=array.dtype.str, shape=array.shape, data=array.tobytes())


def unpack(message: Array) -> NDArray[Any]:
    """Return a read-only array. Raises ValueError if the message is malformed."""
    if message.dtype not in _DTYPES:
        raise ValueError(f"an array has the unknown type {message.dtype!r}")
    return np.frombuffer(message.data, message.dtype).reshape(tuple(message.shape))
