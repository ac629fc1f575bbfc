"""Whatever research code does becomes a failed run with a reason, or is harmless."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from languages.command_models import eventually, has_ended, make_request, plain_model, predict, write_model

from cogfront_adapter.errors import Broken, Lost, Refused
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.slot import Slots
from cogfront_proto.v1 import fitness_pb2 as pb

RIGHT = [0.5, 1.25, 2]
ANSWER_PID = "answer([os.getpid()] * 3)"


def test_a_request_holds_all_that_the_protocol_promises(tmp_path, slots):
    parameters = "p = { min = 0, max = 1 }\nn = { min = 1, max = 9, integer = true }\n"
    parameters += "c = { choices = [true, 'x'] }\nw = { simplex = 2 }"
    source = plain_model(tmp_path, "open('seen', 'a').write(line); answer([0, 0])", parameters=parameters)
    design = {"item": ["é", None], "choice": [1, 0]}
    experiment = Experiment("e", design, ("item",), {"blocks": 2}, {"t": {"a": [1]}}, ("choice",))
    values = {"p": [0.1, 0.2], "n": [3, 4], "c": [0, 1], "w": [0.25, 0.75, 1, 0]}
    predict(slots, source, [5, 6, 7, 8], experiment, parameters=values, genotypes=2, first_run=10, mode="MODE_SIMULATE")
    seen = [json.loads(line) for line in (tmp_path / "seen").read_text().splitlines()]
    assert [(one["seed"], one["run"]) for one in seen] == [(5, 10), (6, 11), (7, 10), (8, 11)]
    assert json.dumps(seen[1]["params"]) == '{"p": 0.1, "n": 3, "c": true, "w": [0.25, 0.75]}'
    assert seen[2]["params"] == {"p": 0.2, "n": 4, "c": "x", "w": [1, 0]}
    expected = {"experiment": "e", "design": design, "key": ["item"], "inputs": ["choice"], "measures": ["y"]}
    expected |= {"settings": {"blocks": 2}, "tables": {"t": {"a": [1]}}, "simulate": True}
    assert all(one | expected == one for one in seen)


@pytest.mark.parametrize(
    "body",
    [
        "print('loading'); print('careful', file=sys.stderr); answer(); print('done')",
        "os.write(1, b'\\xff\\xfe\\x00\\x80\\n'); os.write(2, 'é'.encode('utf-16')); answer()",
        "os.write(1, b'\\xe9 {\"50%\": ...'); answer()",
        "os.write(1, b'x' * 20_000_000); os.write(2, b'y' * 5_000_000); answer()",
        "print(line); print(json.dumps({'id': 1, 'predictions': {'y': [9, 9, 9]}})); print('[1]'); answer()",
        "answer(); answer([9, 9, 9])",
        "sys.stdout.reconfigure(newline='\\r\\n'); answer()",
        "print(json.dumps({'id': r['id'], 'predictions': {'y': [0.5, 1.25, 2]}}), end='', flush=True)",
        "print(json.dumps({'id': [r['id']], 'predictions': {'y': [0.5, 1.25, 2], 'z': 'more'}, 'note': 1}))",
        "answer(); break",
        "answer(); os.abort()",
        "os.system('sleep 60 &'); answer(); break",
    ],
    ids=[
        "chatter",
        "encodings",
        "partial",
        "flood",
        "json",
        "twice",
        "crlf",
        "unended",
        "boxed",
        "exits",
        "dies",
        "leaves-child",
    ],
)
def test_harmless_habits(tmp_path, slots, body):
    values, failures = predict(slots, plain_model(tmp_path, body), [1, 2, 3])
    assert not failures
    assert values.tolist() == [RIGHT] * 3


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("answer([1, float('nan'), 3])", "NaN or infinity in 'y'"),
        ("answer([1, 2])", "'y' has 2 values, but the design has 3 rows"),
        ("answer([1, 'NA', 3])", "something other than numbers"),
        ("answer([1, [2, 2], 3])", "not a flat list"),
        ("print(json.dumps({'id': r['id'], 'predictions': {}}))", "no prediction for the measure 'y'"),
        ("print(json.dumps({'id': r['id'], 'y': [1, 2, 3]}))", "neither"),
        ("print(json.dumps({'id': r['id'], 'failed': 'it fell \\ud800'}))", "it fell"),
        ("""print('{"id": %d, "predictions": {"y": [nan, 1, 2]}}' % r['id'])""", "not JSON"),
        ("print({'id': r['id'], 'predictions': {'y': [1, 2, 3]}})", "not JSON"),
        ("print(json.dumps({'id': r['id'], 'predictions': {'y': [1, 2, 3]}}, indent=2))", "on one line"),
    ],
)
def test_a_bad_answer_fails_only_its_own_run(tmp_path, slots, body, reason):
    values, failures = predict(slots, plain_model(tmp_path, f"if r['seed'] == 2: {body}\nelse: answer()"), [1, 2, 3])
    assert list(failures) == [1]
    assert reason in failures[1].reason
    assert values[[0, 2]].tolist() == [RIGHT] * 2


def test_a_failure_keeps_what_its_run_printed(tmp_path, slots):
    body = "print('seed', r['seed'], file=sys.stderr); answer([1] * r['seed'])"
    assert predict(slots, plain_model(tmp_path, body), [3, 2])[1][1].log == "seed 2"


def test_null_is_no_value_and_no_failure(tmp_path, slots):
    values, failures = predict(slots, plain_model(tmp_path, "answer([1, None, 3])"))
    assert not failures
    np.testing.assert_array_equal(values, [[1, np.nan, 3]])


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("sys.exit(3)", "exited with status 3"),
        ("sys.exit()", "without an answer"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("os.system('sleep 60 &'); os._exit(1)", "exited with status 1"),
        ("time.sleep(60)", "timed out"),
        ("os.close(1); time.sleep(60)", "timed out"),
        ("[print('last words' * 99) for _ in iter(int, 1)]", "timed out"),
    ],
)
def test_a_crash_or_hang_is_lost_and_the_next_run_works(tmp_path, slots, body, reason):
    source = plain_model(tmp_path, f"if r['seed'] == 2: print('last words', flush=True); {body}\nanswer()")
    predict(slots, source)
    with pytest.raises(Lost, match=reason) as lost:
        predict(slots, source, [2], timeout_seconds=10 if reason != "timed out" else 0.4)
    assert "last words" in lost.value.log
    assert len(lost.value.log) <= 4000
    assert predict(slots, source)[0].tolist() == [RIGHT]


def test_a_crash_on_the_very_first_run_is_blamed_on_the_run(tmp_path, slots):
    with pytest.raises(Lost):
        predict(slots, plain_model(tmp_path, "sys.exit(1)"))


def test_a_model_that_cannot_start_shows_its_own_error(tmp_path, slots):
    with pytest.raises(Broken, match="No module named 'nowhere'"):
        predict(slots, plain_model(tmp_path, "answer()", before="import nowhere"))


def test_a_missing_program_is_named(tmp_path, slots):
    with pytest.raises(Broken, match="cannot start 'no-such-program'"):
        predict(slots, write_model(tmp_path, ["no-such-program"], {}))


def test_a_model_can_refuse_a_design(tmp_path, slots):
    with pytest.raises(Refused, match="add a column"):
        predict(slots, plain_model(tmp_path, "print(json.dumps({'id': r['id'], 'refused': 'add a column'}))"))


def test_the_time_limit_is_for_each_run_and_leaves_out_loading(tmp_path, slots):
    source = plain_model(tmp_path, "time.sleep(0.2); answer()", before="time.sleep(1.2)")
    assert predict(slots, source, range(7), timeout_seconds=1)[0].tolist() == [RIGHT] * 7


@pytest.mark.parametrize("extra", ["", "once = true"])
def test_a_program_that_reads_to_the_end_of_its_input(tmp_path, slots, extra):
    source = plain_model(tmp_path, "sys.stdin.read(); answer()", extra=extra)
    assert predict(slots, source, [1, 2, 3])[0].tolist() == [RIGHT] * 3


def test_a_design_larger_than_a_pipe_reaches_a_model_that_talks_first(tmp_path, slots):
    source = plain_model(tmp_path, "answer()", before="print('x' * 300_000)")
    values, _ = predict(slots, source, [1, 2], Experiment("long", {"x": list(range(50_000))}))
    np.testing.assert_array_equal(values[1], np.arange(50_000) / 2)


@pytest.mark.parametrize(("extra", "processes"), [("", 1), ("restart_after = 2", 3), ("restart_after = 1", 5)])
def test_a_process_stays_warm_until_restart_after(tmp_path, slots, extra, processes):
    source = plain_model(tmp_path, ANSWER_PID, extra=extra)
    assert len({*predict(slots, source, [1, 2, 3])[0][:, 0], *predict(slots, source, [4, 5])[0][:, 0]}) == processes


def test_a_leak_is_ended_by_a_restart(tmp_path, slots):
    body = f"leak.append(b'x' * 2_000_000); time.sleep(0.1); {ANSWER_PID}"
    source = plain_model(tmp_path, body, before="leak = []", extra="restart_growth_mb = 3")
    first = predict(slots, source)[0][0, 0]
    assert eventually(lambda: predict(slots, source)[0][0, 0] != first)


def test_a_run_past_the_memory_limit_is_lost(tmp_path, slots):
    source = plain_model(tmp_path, "big = b'x' * 100_000_000; time.sleep(60)", extra="memory_limit_mb = 60")
    with pytest.raises(Lost, match="memory_limit_mb, 60"):
        predict(slots, source)


FAMILY = """
import subprocess
children = [subprocess.Popen(["sleep", "60"], start_new_session=own) for own in (False, True)]
open("pids.partial", "w").write(json.dumps([os.getpid(), *(child.pid for child in children)]))
os.rename("pids.partial", "pids")
"""


def family(folder):
    assert eventually((folder / "pids").exists)
    return json.loads((folder / "pids").read_text())


def test_closing_interrupts_a_run_and_ends_its_children(tmp_path):
    slots, source, pids = Slots(), plain_model(tmp_path, FAMILY + "time.sleep(60)"), []
    closer = threading.Thread(target=lambda: (pids.extend(family(tmp_path)), slots.close()))
    closer.start()
    with pytest.raises(Lost):
        slots.evaluate(source, make_request([1, 2]))
    closer.join()
    assert len(pids) == 3
    assert eventually(lambda: all(map(has_ended, pids)))


@pytest.mark.parametrize("then", ["time.sleep(60)", "answer()"], ids=["busy", "idle"])
def test_no_process_outlives_a_killed_worker(tmp_path, then):
    source = plain_model(tmp_path, FAMILY + then)
    program = "from cogfront_adapter.slot import *; from command_models import predict; "
    worker = subprocess.Popen(
        [sys.executable, "-c", f"{program}predict(slots := Slots(), {source!r}); import time; time.sleep(60)"],
        cwd=Path(__file__).parent,
    )
    try:
        pids = family(tmp_path)
        assert not any(map(has_ended, pids))
    finally:
        worker.kill()
        worker.wait()
    assert eventually(lambda: all(map(has_ended, pids)))


def test_an_edited_model_never_answers_under_its_old_version(tmp_path, slots):
    source = plain_model(tmp_path, "answer(); break")
    old = slots.evaluate(source, make_request()).model_version
    plain_model(tmp_path, "answer([7, 7, 7]); break")
    with pytest.raises(Lost, match="files changed"):
        slots.evaluate(source, make_request())
    new = slots.evaluate(source, make_request())
    assert np.frombuffer(new.values).tolist() == [7, 7, 7]
    assert old != new.model_version == slots.describe(source, pb.DescribeRequest()).version
