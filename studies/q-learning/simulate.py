"""Makes simulated-trials.csv and true-parameters.csv. No person gave these data.

Six Q-learners play a two-armed bandit whose better arm changes every 30 trials. Two more remember only the last outcome
of each arm, which is Q-learning with alpha = 1.
"""

import csv
from pathlib import Path

import numpy as np

PARTICIPANTS, TRIALS, BLOCK = 8, 150, 30


def play(rng, alpha, beta, trials=TRIALS):
    q = [0.5, 0.5]
    for trial in range(trials):
        chances = (0.8, 0.2) if trial // BLOCK % 2 else (0.2, 0.8)
        choice = int(rng.random() < 1 / (1 + np.exp(-beta * (q[1] - q[0]))))
        reward = int(rng.random() < chances[choice])
        q[choice] += alpha * (reward - q[choice])
        yield trial + 1, *chances, choice, reward


def write(name, header, rows):
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    people = [
        (f"sim{number}", round(rng.uniform(0.15, 0.5), 2) if number <= 6 else 1, round(rng.uniform(3, 7), 1))
        for number in range(1, PARTICIPANTS + 1)
    ]
    write("true-parameters.csv", "participant alpha beta", people)
    trials = [(name, *row) for name, alpha, beta in people for row in play(rng, alpha, beta)]
    write("simulated-trials.csv", "participant trial p_reward_0 p_reward_1 choice reward", trials)
