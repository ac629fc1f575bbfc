"""The simulators written in the obvious way, with none of the bundled models' code: oracles, and peers to time."""

import numpy as np


def numpy_perceptron(items, targets, theta, eta, rho, blocks, rng):
    """Answers by [learner, item]. The first len(targets) items are trained; parameters are by [learner]."""
    learners = len(theta)
    w = rng.uniform(-0.5, 0.5, (learners, items.shape[1]))
    order = np.tile(np.arange(len(targets)), (learners, 1))
    for _ in range(blocks):
        for shown in rng.permuted(order, axis=1).T:
            x = items.take(shown, axis=0)
            output = np.einsum("nk,nk->n", w, x) > theta
            w += (eta * (rng.random(learners) < rho) * (targets.take(shown) - output))[:, None] * x
    return w @ items.T > theta[:, None]


class Node:
    __slots__ = ("contents", "depth", "image", "links", "name")

    def __init__(self, contents=(), image=(), depth=0):
        self.contents, self.image, self.depth, self.links, self.name = contents, image, depth, [], None

    def sort(self, pattern):
        for test, child in self.links:
            if pattern[: len(test)] == test:
                return child.sort(pattern[len(test) :])
        return self

    def learn(self, node, pattern):
        """One learning step in the tree of which this is the root. Returns whether anything changed."""
        if node is self or pattern[: len(node.image)] != node.image:
            rest = pattern[len(node.contents) :]
            chunk = self.sort(rest)
            if chunk is self:
                self.links.insert(0, (rest[:1], Node(rest[:1], (), 1)))
            else:
                whole = node.contents + chunk.contents
                node.links.insert(0, (chunk.contents, Node(whole, whole, node.depth + 1)))
            return True
        following = pattern[len(node.image) : len(node.image) + 1]
        if following and self.sort(following) is self:
            self.links.insert(0, (following, Node(following, (), 1)))
        else:
            node.image += following
        return bool(following)


def python_chrest(patterns, labels, rho, blocks, rng, shuffled=True):
    """One learner's P(A) and depth for each pattern. The first len(labels) patterns are trained."""
    stimuli, names = Node(), Node()
    lessons = [(pattern, (label,)) for pattern, label in zip(patterns, labels, strict=False)]
    for _ in range(blocks):
        if shuffled:
            rng.shuffle(lessons)
        for pattern, label in lessons:
            node = stimuli.sort(pattern)
            if rng.random() < rho and stimuli.learn(node, pattern):
                continue
            name = names.sort(label)
            if not (rng.random() < rho and names.learn(name, label)):
                node.name = name
    reached = [stimuli.sort(pattern) for pattern in patterns]
    p_a = [float(node.name.image == ("A",)) if node.name and node.name.image else 0.5 for node in reached]
    return p_a, [node.depth for node in reached]


def numpy_alcove(stimuli, in_a, c, phi, attention_rate, weight_rate, blocks):
    """The chance of an error by [block, trial], with the stimuli in a fixed order (Kruschke 1992)."""
    alpha, w = np.full(stimuli.shape[1], 1 / stimuli.shape[1]), np.zeros((2, len(stimuli)))
    errors = []
    for x, is_a in list(zip(stimuli, in_a, strict=True)) * blocks:
        gaps = np.abs(stimuli - x)
        h = np.exp(-c * gaps @ alpha)
        out, right = w @ h, np.array([is_a, not is_a])
        errors.append(np.exp(phi * out[~right][0]) / np.exp(phi * out).sum())
        miss = np.where(right, np.maximum(1, out), np.minimum(-1, out)) - out
        alpha = np.maximum(alpha - attention_rate * c * (miss @ w * h) @ gaps, 0)
        w += weight_rate * np.outer(miss, h)
    return np.reshape(errors, (blocks, -1))
