"""The multiplicative prototype model: the context model's formulae, with one stored example for each category."""

from collections.abc import Sequence

from cogfront_adapter import Experiment, Predictions, model
from cogfront_models.category_task import MEASURES, binary_task
from cogfront_models.context import similarity_rule
from cogfront_models.formulae import BATCH, Attention, Sensitivity, predict, prototypes
from cogfront_models.ranges import Proportion, Seconds


@model(measures=MEASURES, version="1", batch=BATCH, check=binary_task)
def prototype(
    experiment: Experiment,
    w: Attention,
    c: Sensitivity,
    guess: Proportion,
    ct: Seconds,
    measures: Sequence[str] = MEASURES,
) -> Predictions:
    task = binary_task(experiment)
    return predict(similarity_rule, task, prototypes(task), (w, c), guess=guess, ct=ct, measures=measures)
