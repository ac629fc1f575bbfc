"""Times the compiled simulators against the same models in plain NumPy and plain Python.

The work is one generation of Lane & Gobet's study: 100 random genotypes of 100 learners, for 10 blocks.
"""

import argparse
import random
import sys
import timeit
from pathlib import Path

import numpy as np

from cogfront_models.chrest import chrest
from cogfront_models.perceptron import perceptron

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "models"))
from five_four import CATEGORIES, ITEMS, task
from plain_peers import numpy_perceptron, python_chrest

BLOCKS, LEARNERS = 10, 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke test, with 5 genotypes")
    genotypes, repeats = (5, 1) if parser.parse_args().quick else (100, 5)

    rng, plain_rng = np.random.default_rng(0), random.Random(0)
    theta, eta, rho, r, t = np.repeat(rng.random((5, genotypes)), LEARNERS, axis=1)
    theta *= 4
    seed, experiment = np.arange(len(rho)), task(blocks=BLOCKS)
    patterns, labels = [tuple(map(int, item)) for item in ITEMS], CATEGORIES.rstrip("-")
    items, targets = np.array(patterns, float), np.array([label == "A" for label in labels], float)
    measures = ["p_a", "time"]
    contests = [
        (
            "perceptron",
            lambda: perceptron(experiment, seed, theta, eta, rho, r, measures),
            "vectorised NumPy",
            lambda: numpy_perceptron(items, targets, theta, eta, rho, BLOCKS, rng),
            4,
        ),
        (
            "CHREST",
            lambda: chrest(experiment, seed, rho, r, t, measures),
            "plain Python",
            lambda: [python_chrest(patterns, labels, chance, BLOCKS, plain_rng) for chance in rho.tolist()],
            100,
        ),
    ]
    print(f"{genotypes} genotypes × {LEARNERS} learners × {BLOCKS} blocks; the best of {repeats}, once compiled.\n")
    print("| Model | Ours (ms) | Peer | Peer (ms) | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |")
    for name, ours, peer_name, peer, target in contests:
        ours()
        our_ms, peer_ms = (1000 * min(timeit.repeat(job, number=1, repeat=repeats)) for job in (ours, peer))
        print(f"| {name} | {our_ms:.1f} | {peer_name} | {peer_ms:.1f} | {peer_ms / our_ms:.1f}× | {target}× |")


if __name__ == "__main__":
    main()
