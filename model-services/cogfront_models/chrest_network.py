"""CHREST's discrimination network of stimuli. The rules are those of Lane's Java CHREST of 2012.

The only patterns ever sorted are stimuli and their endings. These are numbered in dictionary order, so those that
begin with a given sequence form a span of numbers, and "is a prefix of" becomes a comparison. A table `node_of` holds
the node to which each pattern sorts, and is corrected whenever a link is added.
"""

from bisect import bisect_left
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogfront_models.reading import Integers
from cogfront_models.simulation import inlined

Index = np.uint32
Indices = NDArray[np.uint32]
Records = NDArray[Any]

# A place within a stimulus: before its first symbol, between two, or after its last.
PLACE = np.dtype(
    [
        ("rest", Index),  # the pattern from here on
        ("prefix_from", Index),  # the span of patterns that begin with the symbols before here
        ("prefix_to", Index),
        ("symbol_from", Index),  # the span of patterns that begin with the next symbol
        ("symbol_to", Index),
    ]
)
NODE = np.dtype(
    [
        ("parent", Index),
        ("depth", Index),
        ("contents_length", Index),
        ("image_length", Index),
        ("image_row", Index),  # the image is the start of this stimulus
        ("label", np.int64),  # the naming link
    ]
)

ROOT, NONE = 0, -1
DISCRIMINATION_MS, FAMILIARISATION_MS, LINK_MS = 10_000, 2_000, 10_000

# A label is one symbol, so the tree of labels comes down to how far each has been learnt.
UNKNOWN, HAS_NODE, HAS_IMAGE = 0, 1, 2


def number_patterns(symbols: Integers) -> Records:
    """The places, by [stimulus, symbols passed]."""
    stimuli = ["".join(map(chr, row)) for row in symbols.tolist()]
    cuts = range(symbols.shape[1] + 1)
    patterns = sorted({stimulus[cut:] for stimulus in set(stimuli) for cut in cuts})

    @cache
    def span(prefix: str) -> tuple[int, int]:
        return bisect_left(patterns, prefix), bisect_left(patterns, prefix + chr(0x10FFFF))

    @cache
    def places(text: str) -> Records:
        cells = [(bisect_left(patterns, text[cut:]), *span(text[:cut]), *span(text[cut : cut + 1])) for cut in cuts]
        return np.array(cells, PLACE)

    return np.array([places(stimulus) for stimulus in stimuli], PLACE)


@inlined
def forget(nodes: Records, node_of: Indices) -> None:
    """Leave only the root."""
    root = nodes[ROOT]
    root.depth = root.contents_length = root.image_length = root.image_row = 0
    root.label = NONE
    for pattern in range(len(node_of)):
        node_of[pattern] = ROOT


@inlined
def _add_child(
    nodes: Records, node_of: Indices, new: int, parent: int, row: int, length: int, low: int, high: int
) -> None:
    """Add a node whose contents, of `length` symbols, begin the patterns from `low` up to `high`."""
    child, depth = nodes[new], nodes[parent].depth
    child.parent, child.depth, child.contents_length, child.label = parent, depth + 1, length, NONE
    child.image_row, child.image_length = row, 0 if parent == ROOT else length
    # The new link is tried first, so it takes every pattern that fits it and passes through the parent.
    for pattern in range(low, high):
        above = node_of[pattern]
        while above != parent and nodes[above].depth > depth:
            above = nodes[above].parent
        if above == parent:
            node_of[pattern] = new


@inlined
def learn(nodes: Records, node_of: Indices, new: int, places: Records, row: int, luck: float, rho: float) -> int:
    """One learning step on a stimulus, if `luck` < `rho`. Returns its time, which is 0 if nothing changed.

    A step that takes DISCRIMINATION_MS has added node number `new`.
    """
    pattern = places[row, 0].rest
    reached = node_of[pattern]
    node = nodes[reached]
    image = places[node.image_row, node.image_length]
    fits = (image.prefix_from <= pattern) & (pattern < image.prefix_to) & (reached != ROOT)
    unfinished = node.image_length < places.shape[1] - 1
    unknown = node_of[places[row, node.image_length].rest] == ROOT
    if luck < rho * ((not fits) | (unfinished & unknown)):  # with `and`, it would branch on chance at every trial
        following = places[row, node.image_length if fits else node.contents_length]
        chunk = node_of[following.rest]
        if chunk == ROOT:  # the next symbol must first be learnt by itself
            _add_child(nodes, node_of, new, ROOT, row, 1, following.symbol_from, following.symbol_to)
        else:
            length = node.contents_length + nodes[chunk].contents_length
            _add_child(
                nodes,
                node_of,
                new,
                reached,
                row,
                length,
                places[row, length].prefix_from,
                places[row, length].prefix_to,
            )
        return DISCRIMINATION_MS
    # Familiarise. There is no branch here, since one on chance would often be mispredicted.
    willing = luck < rho
    grows = willing & unfinished
    node.image_length += grows
    node.image_row = Index(row) if willing else node.image_row
    return int(grows * FAMILIARISATION_MS)


@inlined
def is_familiar(nodes: Records, node_of: Indices, places: Records, row: int) -> bool:
    """Whether a stimulus sorts to a node whose image is that whole stimulus, so that learning would change nothing."""
    node = nodes[node_of[places[row, 0].rest]]
    return bool(node.image_length == places.shape[1] - 1 and places[node.image_row, 0].rest == places[row, 0].rest)


@inlined
def answer(nodes: Records, reached: int, labels: Integers) -> int:
    """The category that a node names, or NONE."""
    label: int = nodes[reached].label
    return label if labels[max(label, 0)] == HAS_IMAGE else NONE
