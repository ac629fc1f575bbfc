"""What the mathematical models share: stored examples, distances, guessing, and their three measures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import numpy as np

from cogfront_adapter import Predictions, Real, Simplex
from cogfront_models.category_task import A, B, CategoryTask, attribute_count
from cogfront_models.reading import Floats, Integers

Attention = Annotated[Floats, Simplex(attribute_count)]
Sensitivity = Annotated[Floats, Real(0, 20, limits=(0, np.inf))]

BATCH = 4096
_PIECE = 2**17  # numbers in a working array


@dataclass(frozen=True, eq=False)
class Memory:
    """Stored examples, and how many times each is stored in A and in B."""

    values: Floats  # [example, attribute]
    in_a: Floats
    in_b: Floats


@lru_cache(maxsize=256)
def exemplars(task: CategoryTask) -> Memory:
    values, example = np.unique(task.items[task.trained], axis=0, return_inverse=True)
    in_a, in_b = (np.bincount(example.ravel(), task.category[task.trained] == side) for side in (A, B))
    return Memory(values, in_a.astype(float), in_b.astype(float))


@lru_cache(maxsize=256)
def prototypes(task: CategoryTask) -> Memory:
    """Each category's modal values. A tie goes away from the other category, and is 0.5 if both tie."""
    lean = np.array([np.sign(task.items[task.category == side].mean(axis=0) - 0.5) for side in (A, B)])
    lean = np.where(lean == 0, -lean[::-1], lean)
    return Memory((lean + 1) / 2, in_a=np.array([1.0, 0.0]), in_b=np.array([0.0, 1.0]))


def differences(items: Floats, memory: Memory) -> Floats:
    """|x_ik - x_jk| by [item i, example j, attribute k]."""
    return np.abs(items[:, None, :] - memory.values[None, :, :])


def predict(
    rule: Callable[..., Floats],
    task: CategoryTask,
    memory: Memory,
    parameters: Sequence[Floats],
    *,
    guess: Floats,
    ct: Floats,
    measures: Sequence[str],
) -> Predictions:
    """The measures of a model whose `rule(items, memory, *parameters)` gives P(A) by [item, genotype]."""
    predictions = {"time": task.for_every_row(ct)}
    if "p_a" in measures or "errors" in measures:
        items, item_of_row = _distinct_items(task)
        p_a = np.empty((len(guess), len(items)))
        for some, genotypes in _pieces(len(items), len(guess), memory):
            reasoned = rule(items[some], memory, *(values[genotypes] for values in parameters))
            p_a[genotypes, some] = (guess[genotypes] / 2 + (1 - guess[genotypes]) * reasoned).T
        predictions["p_a"] = p_a.take(item_of_row, axis=1)
    if "errors" in measures:
        predictions["errors"] = _expected_errors(task, predictions["p_a"])
    return predictions


@lru_cache(maxsize=256)
def _distinct_items(task: CategoryTask) -> tuple[Floats, Integers]:
    items, item_of_row = np.unique(task.items, axis=0, return_inverse=True)
    return items, item_of_row.ravel()


def _pieces(items: int, genotypes: int, memory: Memory) -> list[tuple[slice, slice]]:
    """Slices of items and genotypes, small enough that a rule's arrays stay in the processor's cache."""
    examples, attributes = memory.values.shape
    wide = min(genotypes, max(_PIECE // examples, 64))
    tall = max(_PIECE // (examples * max(wide, attributes)), 1)
    return [(slice(i, i + tall), slice(g, g + wide)) for g in range(0, genotypes, wide) for i in range(0, items, tall)]


def _expected_errors(task: CategoryTask, p_a: Floats) -> Floats:
    """The chance of an error on each item, times the expected number of blocks (Wald's identity)."""
    errors = np.where(task.category == A, 1 - p_a, p_a)
    if task.to_criterion:
        imperfect = 1 - np.prod(1 - errors[:, task.trained], axis=1)
        errors *= np.polyval(np.ones(task.blocks), imperfect)[:, None]  # block b + 1 is run with chance imperfect^b
    else:
        errors *= task.blocks
    return task.only_trained(errors)
