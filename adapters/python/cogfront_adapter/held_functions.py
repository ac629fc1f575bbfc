"""Models that exist only in this process, such as a function in a notebook's cell.

Each goes as a pickle down the private socket to our own child, and nowhere else. A study holds only its reference.
"""

import pickle
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from cogfront_adapter.errors import InputError

if TYPE_CHECKING:
    from cogfront_adapter.python_model import Model

FUNCTION_PREFIX = "function:"


@dataclass(frozen=True)
class HeldFunction:
    """Its reference works for as long as this is kept."""

    reference: str
    pickled: bytes


_held: WeakValueDictionary[str, HeldFunction] = WeakValueDictionary()


def hold(name: str, fingerprint: str, pickled_model: bytes) -> HeldFunction:
    reference = f"{FUNCTION_PREFIX}{name}:{fingerprint}"
    return _held.setdefault(reference, HeldFunction(reference, pickle.dumps((sys.path, pickled_model))))


def held_function(reference: str) -> HeldFunction:
    if found := _held.get(reference):
        return found
    raise InputError(
        f"the model {reference!r} is a function that was defined in a notebook or script. Use it from there, or save "
        "it in a .py file and name that."
    )


def unpickled(pickled: bytes) -> "Model":
    """In the child, which must find the modules that its parent could."""
    sys.path[:], pickled_model = pickle.loads(pickled)
    model: Model = pickle.loads(pickled_model)
    return model
