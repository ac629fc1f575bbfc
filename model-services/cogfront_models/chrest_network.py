"""CHREST's long-term memory: a discrimination network of stimuli, with naming links to labels.

The rules are those of Lane's Java CHREST of 2012. Every sequence that a node holds is a stretch of some stimulus, so
it is stored as a place and a length in `symbols`, the stimuli laid end to end. A pattern is `symbols[start:end]`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogfront_models.reading import Integers
from cogfront_models.simulation import inlined

NODE = np.dtype(
    [
        (field, np.int32)
        for field in (
            "test",  # on the link that leads here
            "test_length",
            "contents_length",  # the contents are the tests on the path, and so the start of whatever sorts here
            "image",
            "image_length",
            "depth",
            "first_child",
            "next_sibling",
            "label",  # the naming link
        )
    ]
)
Nodes = NDArray[Any]

ROOT, NONE = 0, -1
DISCRIMINATION_MS, FAMILIARISATION_MS, LINK_MS = 10_000, 2_000, 10_000

# A label is one symbol, so the tree of labels comes down to how far each has been learnt.
UNKNOWN, HAS_NODE, HAS_IMAGE = 0, 1, 2


@inlined
def clear(nodes: Nodes, index: int) -> None:
    node = nodes[index]
    node.contents_length = node.image = node.image_length = node.depth = 0
    node.first_child = node.label = NONE


@inlined
def _is_prefix(symbols: Integers, place: int, length: int, start: int, end: int) -> bool:
    if length > end - start:
        return False
    offset = 0
    while offset < length and symbols[place + offset] == symbols[start + offset]:
        offset += 1
    return offset == length


@inlined
def sort(nodes: Nodes, symbols: Integers, start: int, end: int) -> int:
    """The node that a pattern reaches by taking, at each node, the first link whose test begins what is left."""
    reached, child = ROOT, nodes[ROOT].first_child
    while child != NONE and start < end:
        node = nodes[child]
        if _is_prefix(symbols, node.test, node.test_length, start, end):
            start += node.test_length
            reached, child = child, node.first_child
        else:
            child = node.next_sibling
    return reached


@inlined
def _add_child(nodes: Nodes, size: int, parent: int, test: int, test_length: int) -> None:
    clear(nodes, size)
    above, child = nodes[parent], nodes[size]
    child.test, child.test_length = test, test_length
    child.contents_length = above.contents_length + test_length
    child.depth = above.depth + 1
    child.next_sibling = above.first_child
    above.first_child = size
    if parent != ROOT:
        child.image, child.image_length = test - above.contents_length, child.contents_length


@inlined
def learn(nodes: Nodes, size: int, reached: int, symbols: Integers, start: int, end: int) -> int:
    """One learning step on a pattern that sorts to `reached`. Returns its time: 0 if nothing changed.

    A step that takes DISCRIMINATION_MS has added node number `size`.
    """
    node = nodes[reached]
    if reached == ROOT or not _is_prefix(symbols, node.image, node.image_length, start, end):
        rest = start + node.contents_length
        chunk = sort(nodes, symbols, rest, end)
        if chunk == ROOT:
            _add_child(nodes, size, ROOT, rest, 1)
        else:
            _add_child(nodes, size, reached, rest, nodes[chunk].contents_length)
        return DISCRIMINATION_MS
    following = start + node.image_length
    if following == end:
        return 0
    if sort(nodes, symbols, following, following + 1) == ROOT:
        _add_child(nodes, size, ROOT, following, 1)
        return DISCRIMINATION_MS
    node.image = start
    node.image_length += 1
    return FAMILIARISATION_MS


@inlined
def answer(nodes: Nodes, reached: int, labels: Integers) -> int:
    """The category that a node names, or NONE."""
    label: int = nodes[reached].label
    return label if label != NONE and labels[label] == HAS_IMAGE else NONE
