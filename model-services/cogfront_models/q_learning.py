"""Q-learning on a two-armed bandit, trial by trial.

    P(choice = 1) = 1 / (1 + exp(−β (Q_1 − Q_0)))
    ΔQ_choice     = α (reward − Q_choice)

When it predicts, the measures `choice` and `reward` are what it expects before the trial, never the row's own cells.
"""

from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from cogfront_adapter import Experiment, Failed, Predictions, Real, model
from cogfront_models.ranges import Proportion
from cogfront_models.reading import Floats, Integers, Table, columns_setting, folded, is_binary
from cogfront_models.simulation import compiled, draw, floats, stream_of, uniform

_INPUTS = ("choice", "reward")
_CHANCES = ("p_reward_0", "p_reward_1")


class Trials(NamedTuple):
    choice: Floats  # NaN on a missed trial
    reward: Floats  # NaN where there was no feedback
    chance: Floats  # of a reward, by [arm, row]; no arms if the design does not say
    bandit: Integers  # rows with one number share their Q values


@lru_cache(maxsize=256)
def _trials(experiment: Experiment) -> Trials:
    design = Table.design(experiment)
    if not set(_INPUTS) <= set(map(folded, experiment.inputs)):
        raise ValueError('q-learning learns from earlier trials; give the experiment `inputs = ["choice", "reward"]`')
    chances = [
        design.numbers(name, "write a probability from 0 to 1", lambda value: 0 <= value <= 1)
        for name in (_CHANCES if any(map(design.has, _CHANCES)) else ())
    ]
    within = columns_setting(experiment, "learn_within", ["participant"] if design.has("participant") else [])
    numbers: dict[object, int] = {}
    return Trials(
        choice=design.numbers("choice", "write 0 or 1, or nothing for a missed trial", is_binary, may_be_empty=True),
        reward=design.numbers("reward", "write a number, or nothing for no feedback", may_be_empty=True),
        chance=np.array(chances, float).reshape(len(chances), experiment.rows),
        bandit=np.array([numbers.setdefault(label, len(numbers)) for label in design.labels(within)], np.int64),
    )


@model(name="q-learning", measures=["p_choice", *_INPUTS], version="1", stochastic=False, batch=1024, check=_trials)
def q_learning(
    experiment: Experiment,
    seed: Integers,
    alpha: Proportion,
    beta: Annotated[Floats, Real(0, 20, limits=(0, np.inf))],
    q0: Annotated[Floats, Real(default=0.5)],
    simulate: bool = False,
) -> Predictions:
    trials = _trials(experiment)
    if simulate and not len(trials.chance):
        raise Failed("to simulate, the design needs each arm's chance of a reward, as p_reward_0 and p_reward_1")
    alpha, beta, q0 = floats(alpha, beta, q0)
    p_choice, choice, reward = np.empty((3, len(alpha), experiment.rows))
    _play(trials, simulate, seed, alpha, beta, q0, p_choice, choice, reward)
    return {"p_choice": p_choice, "choice": choice, "reward": reward}


@compiled
def _play(
    trials: Trials,
    simulate: bool,
    seed: Integers,
    alpha: Floats,
    beta: Floats,
    q0: Floats,
    p_choice: Floats,
    choice: Floats,
    reward: Floats,
) -> None:
    q = np.empty((trials.bandit.max() + 1, 2))
    for run in range(len(alpha)):
        q[:] = q0[run]
        for row, bandit in enumerate(trials.bandit):
            p = p_choice[run, row] = 1 / (1 + np.exp(-beta[run] * (q[bandit, 1] - q[bandit, 0])))
            if simulate:
                stream = stream_of(seed[run])
                chosen = choice[run, row] = 1.0 * (uniform(draw(stream, 2 * row)) < p)
                got = reward[run, row] = 1.0 * (uniform(draw(stream, 2 * row + 1)) < trials.chance[int(chosen), row])
            else:
                choice[run, row], reward[run, row] = p, p * q[bandit, 1] + (1 - p) * q[bandit, 0]
                chosen, got = trials.choice[row], trials.reward[row]
            if not np.isnan(chosen + got):
                q[bandit, int(chosen)] += alpha[run] * (got - q[bandit, int(chosen)])
