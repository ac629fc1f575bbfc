"""CHREST, as in section 4.1.2 of Lane & Gobet. The network's rules are in chrest_network.py.

Each learning step is taken with probability ρ. An answer takes r + t × (links followed) seconds.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from cogfront_adapter import Experiment, Predictions, Real, model
from cogfront_models import chrest_network as network
from cogfront_models.category_task import MEASURES, A, binary_task
from cogfront_models.chrest_network import NONE, ROOT, Nodes
from cogfront_models.ranges import Proportion, Seconds
from cogfront_models.reading import Floats, Integers, word_setting
from cogfront_models.simulation import BATCH, Bits, below, compiled, draw, floats, next_item, stream_of, uniform


class Lesson(NamedTuple):
    symbols: Integers  # [row, attribute]
    category: Integers
    trained: Integers
    blocks: int
    to_criterion: bool
    shuffled: bool
    guesses: bool


class Learners(NamedTuple):
    """By [run, row], with no columns where the measure is not wanted; and by [run]."""

    p_a: Floats
    depth: Floats
    errors: Floats
    nodes: Integers  # the root excluded
    clock_ms: Integers  # simulated time spent learning


@lru_cache(maxsize=256)
def lesson_of(experiment: Experiment) -> Lesson:
    task = binary_task(experiment)
    symbols = task.items.astype(np.int64)
    if word_setting(experiment, "encoding", ["plain", "tagged"]) == "tagged":
        symbols += 2 * np.arange(symbols.shape[1])
    guesses = word_setting(experiment, "no_answer", ["guess", "error"]) == "guess"
    return Lesson(symbols, task.category, task.trained, task.blocks, task.to_criterion, task.shuffled, guesses)


@model(measures=MEASURES, version="1", batch=BATCH, check=lesson_of)
def chrest(
    experiment: Experiment,
    seed: Integers,
    rho: Proportion,
    r: Seconds,
    t: Annotated[Floats, Real(0, 1, limits=(0, np.inf))],
    measures: Sequence[str] = MEASURES,
) -> Predictions:
    learners = train(lesson_of(experiment), seed, rho, measures)
    predictions = {"p_a": learners.p_a, "time": r[:, None] + t[:, None] * learners.depth}
    if "errors" in measures:
        predictions["errors"] = binary_task(experiment).only_trained(learners.errors)
    return predictions


def train(lesson: Lesson, seed: Integers, rho: Floats, measures: Sequence[str] = MEASURES) -> Learners:
    runs, rows = len(seed), len(lesson.category)
    p_a, depth, errors = (np.zeros((runs, rows if name in measures else 0)) for name in ("p_a", "time", "errors"))
    learners = Learners(p_a, depth, errors, np.zeros(runs, np.int64), np.zeros(runs, np.int64))
    nodes = np.empty(1 + lesson.blocks * len(lesson.trained), network.NODE)  # at most one a trial
    (rho,) = floats(rho)
    _train(lesson, seed, rho, nodes, learners)
    return learners


@compiled
def _train(lesson: Lesson, seed: Integers, rho: Floats, nodes: Nodes, out: Learners) -> None:
    rows, length = lesson.symbols.shape
    symbols = lesson.symbols.ravel()
    order, labels = lesson.trained.copy(), np.empty(2, np.int64)
    # A stimulus is sorted again only if the network has grown since it was last sorted.
    node_of, size_when_sorted = np.empty(rows, np.int64), np.empty(rows, np.int64)
    scored = lesson.to_criterion or out.errors.size > 0
    for run in range(len(seed)):
        stream, size, clock = stream_of(seed[run]), 1, 0
        network.clear(nodes, ROOT)
        labels[:] = network.UNKNOWN
        size_when_sorted[:] = 0
        for trial in range(len(order)):
            order[trial] = lesson.trained[trial]
        for block in range(lesson.blocks):
            perfect = True
            for trial in range(len(order)):
                number = 2 * (block * len(order) + trial)
                first, second = draw(stream, number), draw(stream, number + 1)
                row = next_item(order, trial, first, lesson.shuffled)
                start, label = row * length, lesson.category[row]
                if size_when_sorted[row] != size:
                    node_of[row], size_when_sorted[row] = network.sort(nodes, symbols, start, start + length), size
                node = node_of[row]

                if scored:
                    said = network.answer(nodes, node, labels)
                    if said == NONE and lesson.guesses:
                        said = int(below(second, 2) == Bits(1))
                    perfect &= said == label
                    if out.errors.size:
                        out.errors[run, row] += said != label

                spent = 0
                if uniform(first) < rho[run]:
                    spent = network.learn(nodes, size, node, symbols, start, start + length)
                    size += spent == network.DISCRIMINATION_MS
                if not spent and labels[label] != network.HAS_IMAGE and uniform(second) < rho[run]:
                    labels[label] += 1
                    new_node = labels[label] == network.HAS_NODE
                    spent = network.DISCRIMINATION_MS if new_node else network.FAMILIARISATION_MS
                if not spent:  # an unknown label sorts to its tree's root, which names nothing
                    nodes[node].label = NONE if labels[label] == network.UNKNOWN else label
                    spent = network.LINK_MS
                clock += spent
            if lesson.to_criterion and perfect:
                break

        out.nodes[run], out.clock_ms[run] = size - 1, clock
        for row in range(max(out.p_a.shape[1], out.depth.shape[1])):
            node = node_of[row]
            if size_when_sorted[row] != size:
                node = network.sort(nodes, symbols, row * length, (row + 1) * length)
            if out.p_a.size:
                said = network.answer(nodes, node, labels)
                out.p_a[run, row] = 0.5 if said == NONE and lesson.guesses else 1.0 * (said == A)
            if out.depth.size:
                out.depth[run, row] = nodes[node].depth
