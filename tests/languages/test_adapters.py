"""One suite for the adapters of every language, on the real interpreters."""

# ruff: noqa: E501
import json
import shutil
import subprocess

import numpy as np
import pytest
from languages.command_models import BEST_SSE, ROOT, best_score, make_request, predict, require, write_model

from cogfront.study.designs import ExperimentEntry, read_design
from cogfront_adapter.errors import Lost, Refused
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.slot import Slots, Source
from cogfront_proto.v1 import fitness_pb2 as pb

LANGUAGES = ["lisp", "r", "octave", "node"]
PARAMETERS = """
p = { min = 0, max = 1 }
n-back = { min = 1, max = 9, integer = true }
c = { choices = ["x", true, 7] }
w = { simplex = 2 }
"""
VALUES = {"p": [0.5], "n-back": [3], "c": [0], "w": [0.25, 0.75]}

# Each model does what the setting `act` says, but only in runs whose seed is 2 where it is a fault.
MODELS = {
    "lisp": (
        ["sbcl", "--script", "m.lisp"],
        """
        (load (sb-ext:native-pathname (format nil "~a/lisp/cogfront.lisp" (sb-ext:posix-getenv "COGFRONT_ADAPTERS"))))
        (defun predict (params request)
          (flet ((param (name) (cogfront:field params name)) (get* (&rest path) (apply #'cogfront:field request path)))
            (princ "chatter")
            (let ((act (intern (string-upcase (get* "settings" "act")) :keyword)))
              (when (and (/= (get* "seed") 2) (not (member act '(:params :context :random)))) (setf act :fine))
              (list (cons "y" (ecase act
                (:fine (map 'vector (lambda (x) (* x (param "p"))) (get* "design" "x")))
                (:params (list (* (param "p") (aref (param "w") 1)) (length (make-list (param "n-back")))
                               (position (param "c") '("x" t 7) :test #'equal)))
                (:context (list (get* "seed") (get* "run")
                                (if (equal (aref (get* "design" "item") 0) (aref (get* "tables" "t" "a") 0)) 1 0)))
                (:random (list (random 1d0) (random 1d0) (random 1000000)))
                (:absent '(1 nil 3))
                (:short '(1 2))
                (:text '(1 "2" 3))
                (:nan (list 1 sb-ext:double-float-positive-infinity 3))
                (:error (error "~a" (aref (get* "design" "item") 0)))
                (:refuse (cogfront:refuse "no good"))
                (:hang (sleep 60))))))))
        (cogfront:serve #'predict)
        """,
    ),
    "r": (
        ["Rscript", "m.R"],
        """
        source(file.path(Sys.getenv("COGFRONT_ADAPTERS"), "r", "cogfront.R"))
        cogfront_serve(function(params, request) {
          cat("chatter")
          act <- request$settings$act
          if (request$seed != 2 && !act %in% c("params", "context", "random")) act <- "fine"
          list(y = switch(act,
            fine = params$p * request$design$x,
            params = c(params$p * params$w[2], params$`n-back`, Position(function(o) identical(o, params$c), list("x", TRUE, 7L)) - 1),
            context = c(request$seed, request$run, request$design$item[1] == request$tables$t$a),
            random = c(runif(1), rnorm(1), sample(1e6, 1)),
            absent = c(1, NA, 3), short = 1:2, text = c("1", "2", "3"), nan = c(1, NaN, 3),
            error = stop(request$design$item[1]), refuse = cogfront_refuse("no good"), hang = Sys.sleep(60)))
        })
        """,
    ),
    "octave": (
        ["octave", "--no-gui", "--quiet", "--no-history", "m.m"],
        """
        addpath(fullfile(getenv('COGFRONT_ADAPTERS'), 'octave'));
        function out = predict(params, request)
          fprintf('chatter');
          act = request.settings.act;
          if request.seed ~= 2 && ~any(strcmp(act, {'params', 'context', 'random'})), act = 'fine'; end
          switch act
            case 'fine', out.y = params.p * request.design.x;
            case 'params', out.y = [params.p * params.w(2), params.n_back, find(cellfun(@(o) isequal(o, params.c), {'x', true, 7})) - 1];
            case 'context', out.y = {request.seed, request.run, strcmp(request.design.item{1}, request.tables.t.a{1})};
            case 'random', out.y = [rand(), randn(), randg(2) + rande() + randp(5)];
            case 'absent', out.y = [1, NA, 3]; out.more = 1;
            case 'short', out.y = [1, 2];
            case 'text', out.y = '123';
            case 'nan', out.y = [1, NaN, 3];
            case 'error', error('%s', request.design.item{1});
            case 'refuse', error('cogfront:refuse', 'no good');
            case 'hang', pause(60);
          end
        end
        cogfront_serve(@predict);
        """,
    ),
    "node": (
        ["node", "m.cjs"],
        """
        const cogfront = require(`${process.env.COGFRONT_ADAPTERS}/node/cogfront.cjs`);
        cogfront.serve(async (params, { settings: { act }, seed, run, design, tables }) => {
          process.stdout.write("chatter");
          if (seed !== 2 && !["params", "context", "random"].includes(act)) act = "fine";
          return { y: await {
            fine: () => design.x.map((x) => x * params.p),
            params: () => [params.p * params.w[1], params["n-back"], ["x", true, 7].indexOf(params.c)],
            context: () => [seed, run, design.item[0] === tables.t.a[0]],
            random: () => [Math.random(), Math.random(), Math.random()],
            absent: () => [1, null, 3], short: () => [1, 2], text: () => [1, "2", 3], nan: () => [1, NaN, 3],
            error: () => { throw new Error(design.item[0]); },
            refuse: () => cogfront.refuse("no good"),
            hang: () => new Promise((done) => setTimeout(done, 60000)),
          }[act]() };
        });
        """,
    ),
}
AWKWARD = 'a "b" \\ é 😀 %s ~a'


@pytest.fixture(scope="module", params=LANGUAGES)
def ask(request, tmp_path_factory):
    require(request.param)
    command, program = MODELS[request.param]
    folder = tmp_path_factory.mktemp("a model's folder")
    source, slots = write_model(folder, command, {command[-1]: program}, parameters=PARAMETERS), Slots()

    def ask(act, seeds=(1, 2, 3), **keys):
        design = {"item": [AWKWARD, None, "c"], "x": [1, 2.5, 4]}
        experiment = Experiment("e", design, ("item",), {"act": act}, {"t": {"a": [AWKWARD]}})
        return predict(slots, source, seeds, experiment, **{"parameters": VALUES} | keys)

    yield ask
    slots.close()


def test_parameters_arrive_exactly(ask):
    p = np.random.default_rng(0).random(300)
    values = {"p": p, "n-back": [1, 5, 9] * 100, "c": [0, 1, 2] * 100, "w": [0.5, 0.5] * 300}
    got, failures = ask("params", [1] * 300, parameters=values, genotypes=300)
    assert not failures
    np.testing.assert_array_equal(got, np.column_stack([p / 2, values["n-back"], values["c"]]))


def test_the_seed_run_and_tables_arrive(ask):
    assert ask("context", [0, 2**31 - 1], first_run=7)[0].tolist() == [[0, 7, 1], [2**31 - 1, 8, 1]]


def test_the_generator_is_seeded_for_each_run(ask):
    values = ask("random", [*range(400), 2**31 - 1])[0]
    np.testing.assert_array_equal(ask("random", [9, 3])[0], values[[9, 3]])
    assert len(np.unique(values, axis=0)) == len(values)
    assert abs(values[:, 0].mean() - 0.5) < 0.05
    assert abs(np.corrcoef(values[:-1, 0], values[1:, 0])[0, 1]) < 0.15
    assert abs(np.corrcoef(values[:, 0], values[:, 1])[0, 1]) < 0.15


def test_no_value_is_not_a_failure(ask):
    values, failures = ask("absent")
    assert not failures
    np.testing.assert_array_equal(values, [[0.5, 1.25, 2], [1, np.nan, 3], [0.5, 1.25, 2]])


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        ("short", "'y' has 2 values, but the design has 3 rows"),
        ("text", "'y' holds something other than numbers"),
        ("nan", "NaN or infinity in 'y'"),
        ("error", AWKWARD),
    ],
    ids=["short", "text", "nan", "error"],
)
def test_a_fault_fails_only_its_own_run(ask, act, reason):
    values, failures = ask(act, [1, 2, 3, 2])
    assert {position: one.reason for position, one in failures.items()} == {1: reason, 3: reason}
    assert values[[0, 2]].tolist() == [[0.5, 1.25, 2]] * 2


def test_a_missing_measure_is_named(ask):
    assert ask("fine", [1], measures=["y", "z"])[1][0].reason == "no prediction for the measure 'z'"


def test_a_refusal_and_a_hang_leave_the_slot_usable(ask):
    with pytest.raises(Refused, match="no good"):
        ask("refuse")
    ask("fine")
    with pytest.raises(Lost, match="timed out"):
        ask("hang", timeout_seconds=0.3)
    assert ask("fine")[0].tolist() == [[0.5, 1.25, 2]] * 3


def agrees_with_the_bundled_model(slots, source):
    design = read_design(ExperimentEntry(design="design.csv"), ROOT / "studies/five-four", "").experiment("five_four")
    rng = np.random.default_rng(1)
    values = {"w": rng.dirichlet(np.ones(4), 50).ravel(), "c": rng.uniform(0, 20, 50), "guess": rng.random(50)}
    keys = {"measures": ["p_a"], "genotypes": 50}
    bundled = Source("module", "cogfront_models.context")
    described = slots.describe(bundled, pb.DescribeRequest(experiment=design.to_message())).parameters
    others = {one.name: [(one.default_value or [1])[0]] * 50 for one in described if one.name not in values}
    expected = predict(slots, bundled, [1] * 50, design, parameters=values | others, **keys)[0]
    got = predict(slots, source, [1] * 50, design, parameters=values, **keys)[0]
    return np.abs(got - expected).max() < 1e-12


@pytest.mark.parametrize("language", [*LANGUAGES, "python"])
def test_each_example_equals_the_bundled_context_model(slots, language):
    require(language)
    kind, name = ("python", "model.py") if language == "python" else ("command", "model.toml")
    assert agrees_with_the_bundled_model(slots, Source(kind, str(ROOT / "adapters" / language / "example" / name)))


def test_the_native_grpc_service(tmp_path, slots, command_line):
    require("node")
    require("npm")
    folder = shutil.copytree(ROOT / "adapters/grpc-node", tmp_path / "service", ignore=lambda *_: ["node_modules"])
    assert not any(
        "resolved" in one for one in json.loads((folder / "package-lock.json").read_text())["packages"].values()
    )
    subprocess.run(["npm", "ci", "--prefer-offline", "--no-audit", "--ignore-scripts"], cwd=folder, check=True)
    command = ["node", "server.js", ROOT / "proto/cogfront_proto/v1/fitness.proto", "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            source = Source("grpc", f"grpc://127.0.0.1:{server.stdout.readline().split()[-1]}")
            assert agrees_with_the_bundled_model(slots, source)
            with pytest.raises(Refused, match="'category' column"):
                slots.evaluate(source, make_request())
            assert command_line("check", source.location)[0] == 0
            command_line("new", "model", tmp_path)
            study = tmp_path / "study.toml"
            study.write_text(study.read_text().replace("model.py", source.location))
            assert command_line("run", study, "--out", tmp_path / "out", "--workers", 1)[0] == 0
            assert best_score(tmp_path / "out", "sse") == pytest.approx(BEST_SSE, rel=0.05)
        finally:
            server.kill()
