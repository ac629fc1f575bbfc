"""Whatever one lab answers, the study survives and the other lab's theory is untouched. No broker takes part."""

import contextlib
import math
import random

import numpy as np
import pytest
from services.studies import NSGA2, Toy, write_study

from cogfront.aggregator.aggregator import Malformed
from cogfront.carriers.nats.store import Store
from cogfront.report.findings import load_findings
from cogfront.search.optimizer import Optimizer
from cogfront.study.file import load_study
from cogfront_adapter.perform import perform
from cogfront_adapter.slot import Slots, Source
from cogfront_proto.v1.worker_pb2 import Result

NUMBERS = (0, -1, 1e-300, 1e308, -1e308, math.inf, math.nan)


def spoil(message, draw):
    """Change one field, at any depth, to something that the wire allows."""
    fields = [field for field, _ in message.ListFields()] * 3 + list(message.DESCRIPTOR.fields)
    field = draw.choice([field for field in fields if field.name not in ("study", "task_id")])
    value = getattr(message, field.name)
    if hasattr(value, "extend") and len(value) and field.message_type and draw.random() < 0.7:
        spoil(draw.choice(value), draw)
    elif hasattr(value, "extend") and draw.random() < 0.5:
        value.extend(list(value))
    elif hasattr(value, "ListFields") and draw.random() < 0.9:
        spoil(value, draw)
    elif isinstance(value, bytes) and len(value) >= 8 and draw.random() < 0.8:
        setattr(message, field.name, np.float64(draw.choice(NUMBERS)).tobytes() * (len(value) // 8))
    elif options := {bool: (True, False), int: (0, 2, 1000), float: NUMBERS, str: ("", "a", "../\x1b")}.get(
        type(value)
    ):
        setattr(message, field.name, draw.choice(options))
    else:
        message.ClearField(field.name)


def run(store, handle, study, answer):
    optimizer = Optimizer()
    store.submit(handle, study, "")
    while hosted := store.running.get(handle):
        steps, customers = list(hosted.aggregator.take_steps()), hosted.customers()
        assert steps or customers, "the study is stuck"
        for step in steps:
            with hosted.guarded():
                hosted.aggregator.on_proposal(optimizer.step(step))
        for customer in customers:
            if order := customer.take(1):
                with contextlib.suppress(Malformed):
                    customer.on_result(answer(customer.model.lab, order.task))
        store.commit()
    assert store.ended[handle].state == "finished", store.ended[handle].problem
    return load_findings(store.folder / handle).theories[0].front.scores.tolist()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_no_answer_from_one_lab_stops_or_changes_another(tmp_path):
    source, draw = Source("command", str(Toy(tmp_path).path)), random.Random(1)
    theories = {lab: {"model": f"{lab}/toy", "runs": 3} for lab in ("good", "bad")}
    study = load_study(write_study(tmp_path, theories, NSGA2 | {"population": 4, "budget": 12}))
    with contextlib.closing(Slots()) as slots, contextlib.closing(Store(tmp_path / "store", 0)) as store:
        expected = run(store, "clean", study, lambda lab, task: perform(task, source, slots))
        for trial in range(40):

            def answer(lab, task, target=("description", "block")[trial % 2]):
                try:
                    result = perform(task, source, slots)
                except (LookupError, ValueError):  # it is asked for what it wrongly declared
                    result = Result(task_id=task.id, lost={})
                if lab == "bad" and result.HasField(target):
                    spoil(getattr(result, target) if draw.random() < 0.9 else result, draw)
                return result

            assert run(store, f"trial-{trial}", study, answer) == expected
        assert {status.theories[1].stage for status in store.ended.values()} == {"done", "stopped"}
