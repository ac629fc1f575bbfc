"""What the compiled simulators share: the compiler's options, and random numbers.

Draw number n of a run is a function of the run's seed and n alone (SplitMix64; Steele, Lea & Flood 2014). So a run
cannot depend on its batch, and two genotypes with one seed meet the same trials in the same order.

Numba renews a cached function only when its own file changes. After editing an `inlined` function that
another file calls, delete `__pycache__`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from cogfront_models.reading import Floats

Function = TypeVar("Function", bound=Callable[..., Any])
Bits = np.uint64

BATCH = 10_000


def compiled(function: Function, **options: bool) -> Function:
    try:
        return cast(Function, numba.njit(function, cache=True, error_model="numpy", **options))
    except RuntimeError:  # neither this folder nor the user's cache folder can be written
        return cast(Function, numba.njit(function, error_model="numpy", **options))


def compiled_in_place(function: Function) -> Function:
    """For a function that makes no arrays. Counting references to those it passes on would be most of its time."""
    return compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """For a step of an inner loop, where the cost of a call would show. It may make no arrays."""
    return cast(Function, numba.njit(function, error_model="numpy", forceinline=True, _nrt=False))


def floats(*arrays: Floats) -> list[Floats]:
    """Arrays of the one type that the simulators are compiled for."""
    return [np.ascontiguousarray(array, np.float64) for array in arrays]


@inlined
def _mix(bits: Bits) -> Bits:
    bits = (bits ^ (bits >> Bits(30))) * Bits(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> Bits(27))) * Bits(0x94D049BB133111EB)
    return bits ^ (bits >> Bits(31))


@inlined
def stream_of(seed: int) -> Bits:
    return _mix(Bits(seed))


@inlined
def draw(stream: Bits, number: int) -> Bits:
    """64 random bits, of which `uniform` reads one half and `below` the other."""
    return _mix(stream + Bits(number + 1) * Bits(0x9E3779B97F4A7C15))


@inlined
def uniform(bits: Bits) -> float:
    """From 0 up to, but not including, 1."""
    return float(np.int64(bits & Bits(0xFFFFFFFF))) * 2.0**-32


@inlined
def below(bits: Bits, limit: int) -> Bits:
    """A whole number from 0 to limit - 1."""
    return ((bits >> Bits(32)) * Bits(np.uint32(limit))) >> Bits(32)


@inlined
def next_item(order: NDArray[np.integer], trial: int, bits: Bits, shuffled: bool) -> int:
    """The item for a block's trial, by one step of a Fisher-Yates shuffle of `order`."""
    if shuffled:
        other = Bits(trial) + below(bits, len(order) - trial)
        order[trial], order[other] = order[other], order[trial]
    item: int = order[trial]
    return item
