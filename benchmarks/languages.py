"""What cogfront adds to one run of a model in each language: python benchmarks/languages.py [--quick].

Every model here returns a constant for the 16 rows of the 5-4 design, so all the time measured is overhead. The floor
is one round trip of a request line through `cat`, which any protocol of one line for each run must pay.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from cogfront.study.designs import ExperimentEntry, read_design
from cogfront_adapter.shipped import shipped
from cogfront_adapter.slot import Slots, Source
from cogfront_proto.v1 import fitness_pb2 as pb

PLAIN_TARGET, ADAPTER_TARGET = 200, 20  # microseconds
DESIGN = read_design(ExperimentEntry(design="design.csv"), shipped("studies/five-four"), "").experiment("five_four")
REST = f',"predictions":{{"p_a":{[0.123456789012345] * 16}}}}}'
COMMANDS = {
    "Python": [sys.executable, "model.py"],
    "Lisp": ["sbcl", "--script", "model.lisp"],
    "R": ["Rscript", "model.R"],
    "Octave": ["octave", "--no-gui", "--quiet", "--no-history", "constant.m"],
    "Node": ["node", "model.cjs"],
}
# These copy the start of the request, `{"id":12345`, and parse nothing: a language's JSON library is the model's cost.
PLAIN = {
    "Python": f"import sys\nfor line in sys.stdin: sys.stdout.write(line[:11] + '{REST}\\n')",
    "Lisp": f'(loop for line = (read-line *standard-input* nil) while line do (format t "~a~a~%" (subseq line 0 11) '
    f"{json.dumps(REST)}) (finish-output))",
    "R": f"input <- file('stdin', 'r')\nwhile (length(line <- readLines(input, 1))) "
    f"cat(paste0(substr(line, 1, 11), '{REST}\\n'))",
    "Octave": f"in = fopen('/dev/stdin');\nwhile true, line = fscanf(in, ' %[^\\n]', 1); if isempty(line), break; end; "
    f"puts([line(1:11) '{REST}' char(10)]); fflush(stdout); end",
    "Node": f"require('readline').createInterface({{input: process.stdin}})"
    f".on('line', (line) => process.stdout.write(line.slice(0, 11) + '{REST}\\n'));",
}
ADAPTED = {
    "Lisp": '(load (format nil "~a/lisp/cogfront.lisp" (sb-ext:posix-getenv "COGFRONT_ADAPTERS")))\n'
    '(let ((y (list (cons "p_a" (make-array 16 :initial-element 0.5d0))))) (cogfront:serve (constantly y)))',
    "R": 'source(file.path(Sys.getenv("COGFRONT_ADAPTERS"), "r", "cogfront.R"))\n'
    "y <- list(p_a = rep(0.5, 16)); cogfront_serve(function(params, request) y)",
    "Octave": "addpath(fullfile(getenv('COGFRONT_ADAPTERS'), 'octave'));\n"
    "y.p_a = ones(16, 1); cogfront_serve(@(params, request) y);",
    "Node": "const y = {p_a: Array(16).fill(0.5)};\n"
    "require(`${process.env.COGFRONT_ADAPTERS}/node/cogfront.cjs`).serve(() => y);",
}


def microseconds_each(work: Callable[[], object], count: int) -> float:
    """The median of five passes, after one to warm up."""
    times = []
    for _ in range(6):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:]) / count * 1e6


def floor(count: int) -> float:
    line = json.dumps({"id": 1, "design": DESIGN.design}).encode() + b"\n"
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as cat:

        def round_trips() -> None:
            assert cat.stdin and cat.stdout
            for _ in range(count):
                cat.stdin.write(line)
                cat.stdout.read(len(line))

        return microseconds_each(round_trips, count)


def overhead(command: list[str], program: str, count: int, *, stochastic: bool) -> float:
    rng = np.random.default_rng(0)
    values = {"w": rng.dirichlet(np.ones(4), count).ravel(), "c": rng.random(count), "guess": rng.random(count)}
    request = pb.EvaluateRequest(
        experiment=DESIGN.to_message(),
        measures=["p_a"],
        genotypes=count,
        parameters=[pb.ParameterValues(name=name, values=column) for name, column in values.items()],
        runs=1,
        seeds=range(count),
        timeout_seconds=60,
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, command[-1]).write_text(program + "\n")
        model = Path(folder, "model.toml")
        model.write_text(
            f'command = {json.dumps(command)}\nmeasures = ["p_a"]\nstochastic = {json.dumps(stochastic)}\n'
            "[parameters]\nw = { simplex = 4 }\nc = { min = 0, max = 1 }\nguess = { min = 0, max = 1 }\n"
        )
        slots, source = Slots(), Source("command", str(model))

        def evaluate() -> None:
            if failures := slots.evaluate(source, request).failures:
                raise RuntimeError(failures[0].reason)

        try:
            return microseconds_each(evaluate, count)
        finally:
            slots.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    count = 300 if parser.parse_args().quick else 2000
    least = floor(count)
    print("| Language | Model | Ours, µs a run | Floor, µs | Ratio | Target, µs | Met |")
    print("| --- | --- | ---: | ---: | ---: | ---: | --- |")
    for language, command in COMMANDS.items():
        if not shutil.which(command[0]):
            print(f"| {language} | not installed | | | | | |")
            continue
        cases = [("plain command", PLAIN[language], count, True, PLAIN_TARGET)]
        if language in ADAPTED:
            for kind, stochastic in (("deterministic", False), ("stochastic", True)):
                cases.append((f"adapter, {kind}", ADAPTED[language], 5 * count, stochastic, ADAPTER_TARGET))
        for title, program, runs, stochastic, target in cases:
            ours = overhead(command, program, runs, stochastic=stochastic)
            met = "yes" if ours < target else "no"
            print(f"| {language} | {title} | {ours:.1f} | {least:.1f} | {ours / least:.2f} | {target} | {met} |")


if __name__ == "__main__":
    main()
