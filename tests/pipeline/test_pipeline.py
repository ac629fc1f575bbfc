"""What holds on either carrier, through the real command."""

import resource
import signal
import subprocess
import sys

import pytest
from services.cluster import cogfront, until
from services.studies import NSGA2, Toy, front_of, front_rows, local_front, vectorised, write_study

from cogfront.report.findings import load_findings

AUTO = {"budget": 80}


def written_front(folder):
    return (folder / "front.csv").read_bytes()


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A stochastic and a vectorised model under the default method, with the front that one local worker finds."""
    folder = tmp_path_factory.mktemp("mixed")
    models = Toy(folder), vectorised(folder)
    study = write_study(folder, dict(zip(("toy", "curve"), models, strict=True)), AUTO)
    cogfront("run", study, "--out", folder / "one", "--workers=1")
    assert {row["theory"] for row in front_rows(folder / "one")} == {"toy", "curve"}
    return study, models, written_front(folder / "one")


def test_the_front_is_the_same_whatever_the_carrier_and_workers(carrier, mixed, tmp_path):
    study, models, expected = mixed
    carrier.offer(*models, slots=3)
    carrier.run(study, tmp_path / "out")
    assert written_front(tmp_path / "out") == expected


def test_up_gives_that_front_through_grpc(mixed, tmp_path):
    study, _, expected = mixed
    cogfront("up", study, "--out", tmp_path, "--workers=1", env={"COGFRONT_LAB": "elsewhere"})
    assert written_front(tmp_path) == expected


def test_up_fits_each_participant_as_run_does(tmp_path):
    for command in ("run", "up"):
        arguments = [sys.executable, "-m", "cogfront", command, "q-learning", "--out", tmp_path / command]
        subprocess.run(arguments, check=True, capture_output=True)
    assert (tmp_path / "up" / "front.csv").read_bytes() == (tmp_path / "run" / "front.csv").read_bytes()


def test_ctrl_c_a_kill_and_a_full_disk_lose_nothing_recorded(carrier, tmp_path):
    toy = Toy(tmp_path)
    study = write_study(tmp_path, {"toy": toy}, NSGA2 | {"budget": 200})
    expected, runs = local_front(study), len(toy.runs)
    toy.forget()
    carrier.offer(toy)

    def start_and_hold(after):
        toy.control(hold_after=after)
        command = carrier.start(study)
        until(
            lambda: len(toy.runs) > after and (carrier.options[0].startswith("--workers") or "Subm" in command.output)
        )
        return command

    command = start_and_hold(100)
    assert command.end(signal.SIGINT) == 1
    assert "interrupted" in command.output
    start_and_hold(200).end(signal.SIGKILL)

    if sys.platform == "linux":  # a limit on the size of files fails a write as a full disk does
        command = start_and_hold(300)
        writer, unlimited = carrier.record_writer(command).popen.pid, resource.RLIM_INFINITY
        resource.prlimit(writer, resource.RLIMIT_FSIZE, (30_000, unlimited))
        toy.control(hold_after=400)
        assert command.popen.wait(60) == 1
        assert "Check that the disk has room" in command.output
        assert "Traceback" not in command.output
        if carrier.record_writer(command).alive:
            resource.prlimit(writer, resource.RLIMIT_FSIZE, (unlimited, unlimited))

    toy.control()
    carrier.run(study)
    assert front_of(tmp_path / "out") == expected
    assert len(toy.runs) <= runs + 3 * 2 * 24  # each stop can cost the rounds in flight


def test_only_a_higher_budget_or_a_new_theory_continues_a_study(carrier, tmp_path):
    first, second = Toy(tmp_path), Toy(tmp_path)
    carrier.offer(first, second, slots=1)
    carrier.run(write_study(tmp_path, {"first": first}))
    assert len(first.runs) == 64 * 3

    more = NSGA2 | {"budget": 128}
    carrier.run(write_study(tmp_path, {"first": first, "second": second}, more))
    assert len(first.runs) == len(second.runs) == 128 * 3
    assert {row["theory"] for row in front_rows(tmp_path / "out")} == {"first", "second"}

    before = written_front(tmp_path / "out"), front_of(tmp_path / "out")
    changed = write_study(tmp_path, {"first": first, "second": second}, more, secret=1)
    assert "the criterion 'secret' or its data has changed" in carrier.run(changed, status=2).stderr
    edited = write_study(tmp_path, {"first": Toy(tmp_path, first.name, version="2"), "second": second}, more)
    assert "Put the old model back" in carrier.run(edited, status=2).stderr
    assert (written_front(tmp_path / "out"), front_of(tmp_path / "out")) == before
    assert len(first.runs) == 128 * 3


def test_troubled_models_are_recorded_and_hold_up_no_other(carrier, tmp_path):
    toys = {fault: Toy(tmp_path, grid=True, fault=fault) for fault in ("none", "fail", "crash", "hang", "always")}
    toys["unstartable"] = Toy(tmp_path, program=str(tmp_path / "no-such-program"))
    carrier.offer(*toys.values(), slots=1)
    theories = {name: {"model": toy, "timeout": 1 if name == "hang" else 60} for name, toy in toys.items()}
    errors = carrier.run(write_study(tmp_path, theories, {}), status=1).stderr
    assert "always stopped" in errors
    assert "it fell over" in errors
    assert "unstartable stopped" in errors
    assert "no-such-program" in errors

    best = {(row["theory"], float(row["param.a"])) for row in front_rows(tmp_path / "out")}
    assert best == {("none", 2), ("none", 3), ("fail", 3), ("crash", 3), ("hang", 3)}
    failures = {theory.name: theory.standing.failures for theory in load_findings(tmp_path / "out").theories}
    assert (failures["none"], failures["fail"]) == ({}, {"it fell over": 1})
    for fault, reason, attempts in (
        ("fail", "fell", {1}),
        ("crash", "signal 6", {3, 4}),
        ("hang", "timed out", {3, 4}),
    ):
        assert [(reason in text, count) for text, count in failures[fault].items()] == [(True, 1)]
        assert sum(a == 2 for _, a, _ in toys[fault].runs) in attempts  # a fourth if it first shared a task


def test_held_out_criteria_never_influence_a_proposal(carrier, tmp_path):
    toy = Toy(tmp_path)
    carrier.offer(toy, slots=1)
    asked, scores = [], []
    for secret in (0, 4):
        toy.forget()
        carrier.run(study := write_study(tmp_path / str(secret), {"toy": toy}, AUTO, secret=secret))
        asked.append(sorted(toy.runs))
        scores.append([row["secret"] for row in front_rows(study.parent / "out")])
    assert asked[0] == asked[1] != []
    assert scores[0] != scores[1]


def test_a_quick_theory_finishes_beside_a_slow_one(carrier, tmp_path):
    slow, quick = Toy(tmp_path), Toy(tmp_path)
    slow.control(hold_after=0)
    carrier.offer(slow, quick, slots=1)
    study = write_study(tmp_path, {"slow": slow, "quick": quick})
    command = carrier.start(study)
    until(lambda: slow.runs and len(quick.runs) == 64 * 3)
    until(lambda: [one.finished for one in load_findings(carrier.store(study)).theories] == [False, True])
    assert command.alive
    assert len(slow.runs) == 1


def test_bad_input_is_refused_before_any_work(carrier, tmp_path):
    good, bad = Toy(tmp_path), Toy(tmp_path)
    carrier.offer()
    study = write_study(tmp_path, {"good": good, "bad": {"model": bad, "parameters.bb": 0}})
    assert "study.toml: theories.bad.parameters: the model has no parameter 'bb'" in carrier.run(study, status=2).stderr
    assert not good.runs
