"""The ACT-R adapter, on a stand-in, and on the real thing where ACTR_HOME names it."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from languages.command_models import ROOT, predict, require, write_model

from cogfront_adapter.errors import Broken
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.slot import Source

EXAMPLE = Source("command", str(ROOT / "adapters/lisp/paired-associates/model.toml"))
MODEL = """
(load (sb-ext:native-pathname (format nil "~a/lisp/act-r.lisp" (sb-ext:posix-getenv "COGFRONT_ADAPTERS"))))
(cogfront:load-act-r ".")
(defvar *pause* 0)
(defun load-model () (define-stand-in :v t :lf 0.4 :seed '(200 4)))
(load-model)
(defun predict (params request)
  (declare (ignore params))
  (let ((clock (incf *clock*)) (first (act-r-random 1d0)))
    (if (evenp (cogfront:field request "seed")) (reset) (load-model))
    (run-event (lambda () (when (= *pause* -1) (error "a slip in an event"))))
    (list (cons "y" (list (value-of :lf) (value-of :ans) *pause* (if (eq (value-of :trace-detail) 'low) 1 0)
                          (if (value-of :v) 1 0) clock first (act-r-random 1d0))))))
(cogfront:serve-act-r #'predict :targets '(("noise" . :ans)))
"""
PARAMETERS = "\n".join(f"{name} = {{ min = -1, max = 1 }}" for name in ("lf", "noise", "pause"))


def test_runs_are_reset_seeded_silent_and_have_their_parameters(tmp_path, slots):
    require("lisp")
    shutil.copy(Path(__file__).with_name("act_r_stand_in.lisp"), tmp_path / "load-single-threaded-act-r.lisp")
    parameters = PARAMETERS + '\ntrace-detail = { choices = ["low"] }'
    source = write_model(tmp_path, ["sbcl", "--script", "m.lisp"], {"m.lisp": MODEL}, parameters=parameters)
    experiment = Experiment("e", {"row": list(range(8))})
    values = {"lf": [0.25], "noise": [0.5], "pause": [0.75], "trace-detail": [0]}

    runs, failures = predict(slots, source, [0, 1, 2, 3, 0, 1], experiment, parameters=values)
    assert not failures
    assert runs[:, :6].tolist() == [[0.25, 0.5, 0.75, 1, 0, 1]] * 6
    assert len(np.unique(runs[:4, 6:])) == 8  # neither the model's own :seed nor a reset within a run repeats a draw
    np.testing.assert_array_equal(runs[:2], runs[4:])

    failures = predict(slots, source, [0], experiment, parameters=values | {"lf": [-1]})[1]
    assert failures[0].reason == "ACT-R rejected the value of :LF"
    failures = predict(slots, source, [0], experiment, parameters=values | {"pause": [-1]})[1]
    assert failures[0].reason == "a slip in an event"


def test_the_example_says_how_to_find_act_r(slots, monkeypatch):
    require("lisp")
    monkeypatch.delenv("ACTR_HOME", raising=False)
    with pytest.raises(Broken, match="Set ACTR_HOME"):
        predict(slots, EXAMPLE, parameters={name: [0] for name in ("rt", "lf", "ans", "encoding")})


@pytest.mark.skipif(not os.environ.get("ACTR_HOME"), reason="ACTR_HOME does not name an ACT-R installation")
def test_the_example_on_real_act_r(command_line):
    status, output = command_line("check", EXAMPLE.location)
    assert status == 0, output
