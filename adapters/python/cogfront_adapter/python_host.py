"""The child process of a `PythonSlot`."""

import dataclasses
import functools
import hashlib
import importlib.util
import json
import os
import signal
import sys
from pathlib import Path
from types import ModuleType

from cogfront_adapter.errors import Broken, Refused
from cogfront_adapter.experiment import parse_experiment
from cogfront_adapter.held_functions import unpickled
from cogfront_adapter.python_child import answer_parent
from cogfront_adapter.python_model import Model
from cogfront_adapter.python_runs import evaluate, model_traceback
from cogfront_proto.v1 import fitness_pb2 as pb
from cogfront_proto.v1.worker_pb2 import Problem

_LOADING_SECONDS = 300
_LONGEST_TIMER_SECONDS = 1e8
_sent_functions: dict[str, bytes] = {}


def answer(message: bytes) -> bytes:
    head, _, body = message.partition(b"\n")
    method, kind, location = json.loads(head)
    if method == "hold":
        _sent_functions[location] = body
        return b"ok\n"
    try:
        _die_after(_LOADING_SECONDS)
        model = _load(kind, location)
        if method == "describe":
            return b"ok\n" + _describe(model, pb.DescribeRequest.FromString(body)).SerializeToString()
        request = pb.EvaluateRequest.FromString(body)
        return b"ok\n" + evaluate(model, request, lambda: _die_after(request.timeout_seconds)).SerializeToString()
    except (Broken, Refused) as trouble:
        status = b"refused\n" if isinstance(trouble, Refused) else b"broken\n"
        return status + Problem(reason=trouble.reason, log=trouble.log).SerializeToString()
    finally:
        _die_after(0)


def _die_after(seconds: float) -> None:
    """SIGALRM's default action ends the process even inside compiled code. 0 cancels."""
    signal.setitimer(signal.ITIMER_REAL, min(seconds, _LONGEST_TIMER_SECONDS))


def _describe(model: Model, request: pb.DescribeRequest) -> pb.DescribeResponse:
    try:
        return model.describe(parse_experiment(request.experiment) if request.HasField("experiment") else None)
    except Refused:
        raise
    except Exception as error:
        raise Broken(f"{model.name} failed while reading the experiment", model_traceback(error)) from error


@functools.cache
def _load(kind: str, location: str) -> Model:
    try:
        if kind == "function":
            return unpickled(_sent_functions[location])
        module = importlib.import_module(location) if kind == "module" else _run_file(Path(location))
    except (Exception, SystemExit) as error:
        raise Broken(f"{location} cannot be loaded", model_traceback(error)) from error
    found = {id(value): value for value in vars(module).values() if isinstance(value, Model)}.values()
    models = [model for model in found if model.function.__module__ == module.__name__] or list(found)
    if len(models) != 1:
        raise Refused(f"{location} must hold exactly one function decorated with @model(...), but has {len(models)}")
    if kind == "python" and not models[0].own_version:
        return dataclasses.replace(models[0], version=_digest_with_neighbours(Path(location)))
    return models[0]


def _digest_with_neighbours(path: Path) -> str:
    """Of the file and the modules that it imported from its folder, since editing any of them changes the model."""
    files = {path}
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "/")
        if file.is_relative_to(path.parent / name.partition(".")[0]) or file == path.parent / f"{name}.py":
            files.add(file)
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]


def _run_file(path: Path) -> ModuleType:
    # Like a command, a model starts in its own folder and finds its own files there.
    os.chdir(path.parent)
    sys.path.append(str(path.parent))
    # A cached .pyc can hide an edit made within the same second.
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("__cogfront_model__", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if __name__ == "__main__":
    answer_parent(answer)
