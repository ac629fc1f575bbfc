"""CHREST, as in section 4.1.2 of Lane & Gobet. The network's rules are in chrest_network.py.

Each learning step is taken with probability ρ. An answer takes r + t × (links followed) seconds.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from cogfront_adapter import Experiment, Predictions, Real, model
from cogfront_models import chrest_network as network
from cogfront_models.category_task import MEASURES, A, B, binary_task
from cogfront_models.chrest_network import NONE, Index, Indices, Records
from cogfront_models.ranges import Proportion, Seconds
from cogfront_models.reading import Floats, Integers, word_setting
from cogfront_models.simulation import (
    BATCH,
    Bits,
    below,
    compiled_in_place,
    draw,
    floats,
    inlined,
    next_item,
    stream_of,
    uniform,
)


class Lesson(NamedTuple):
    places: Records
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
    places = network.number_patterns(symbols)
    return Lesson(places, task.category, task.trained, task.blocks, task.to_criterion, task.shuffled, guesses)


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
    time = learners.depth
    time *= t[:, None]
    time += r[:, None]
    predictions = {"p_a": learners.p_a, "time": time}
    if "errors" in measures:
        predictions["errors"] = binary_task(experiment).only_trained(learners.errors)
    return predictions


def train(lesson: Lesson, seed: Integers, rho: Floats, measures: Sequence[str] = MEASURES) -> Learners:
    runs, rows = len(seed), len(lesson.category)
    p_a, depth, errors = (np.zeros((runs, rows if name in measures else 0)) for name in ("p_a", "time", "errors"))
    learners = Learners(p_a, depth, errors, np.zeros(runs, np.int64), np.zeros(runs, np.int64))
    nodes = np.empty(2 + lesson.blocks * len(lesson.trained), network.NODE)  # the root, a spare, one a trial
    node_of = np.empty(lesson.places["rest"].max() + 1, Index)
    (rho,) = floats(rho)
    _train(lesson, seed, rho, nodes, node_of, np.empty(2, np.int64), np.empty(len(lesson.trained), Index), learners)
    return learners


@inlined
def _has_mastered(lesson: Lesson, nodes: Records, node_of: Indices, labels: Integers) -> bool:
    for row in lesson.trained:
        if not network.is_familiar(nodes, node_of, lesson.places, row):
            return False
        if network.answer(nodes, node_of[lesson.places[row, 0].rest], labels) != lesson.category[row]:
            return False
    return True


@compiled_in_place
def _train(
    lesson: Lesson,
    seed: Integers,
    rho: Floats,
    nodes: Records,
    node_of: Indices,
    labels: Integers,
    order: Indices,
    out: Learners,
) -> None:
    places = lesson.places
    spare = Index(len(nodes) - 1)  # takes the link when a trial makes none, which saves a branch
    scored = lesson.to_criterion or out.errors.size > 0
    for run in range(len(seed)):
        stream, size, clock, number, chance = stream_of(seed[run]), 1, 0, 0, rho[run]
        network.forget(nodes, node_of)
        labels[A] = labels[B] = network.UNKNOWN
        for trial in range(len(order)):
            order[trial] = lesson.trained[trial]
        for blocks_left in range(lesson.blocks - 1, -1, -1):
            perfect = True
            for trial in range(len(order)):
                number += 2
                bits = draw(stream, number)
                row = next_item(order, trial, bits, lesson.shuffled)
                node, label = node_of[places[row, 0].rest], Index(lesson.category[row])

                if scored:
                    said = network.answer(nodes, node, labels)
                    if said == NONE and lesson.guesses:
                        said = int(below(draw(stream, number + 1), 2) == Bits(1))
                    perfect &= said == label
                    if out.errors.size:
                        out.errors[run, row] += said != label

                # A trial makes one change: to the stimuli, or else to the labels, or else to a naming link.
                spent = network.learn(nodes, node_of, size, places, row, uniform(bits), chance)
                size += spent == network.DISCRIMINATION_MS
                known = labels[label]
                if known != network.HAS_IMAGE and uniform(draw(stream, number + 1)) < chance * (spent == 0):
                    labels[label] += 1
                    spent = network.DISCRIMINATION_MS if known == network.UNKNOWN else network.FAMILIARISATION_MS
                links = spent == 0
                named = NONE if known == network.UNKNOWN else label  # an unknown label sorts to a root: no name
                nodes[node if links else spare].label = named
                clock += spent + links * network.LINK_MS
            if lesson.to_criterion and perfect:
                break
            if not lesson.to_criterion and _has_mastered(lesson, nodes, node_of, labels):
                clock += blocks_left * len(order) * network.LINK_MS  # all that is left is to make the same links again
                break

        out.nodes[run], out.clock_ms[run] = size - 1, clock
        for row in range(out.p_a.shape[1]):
            said = network.answer(nodes, node_of[places[row, 0].rest], labels)
            out.p_a[run, row] = (said == A) + 0.5 * ((said == NONE) & lesson.guesses)
        for row in range(out.depth.shape[1]):
            out.depth[run, row] = nodes[node_of[places[row, 0].rest]].depth
