"""Finds the model that a study or a command names."""

import os
import re
from pathlib import Path

import cogfront_models
from cogfront.study.study import Study
from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.held_functions import FUNCTION_PREFIX, held_function
from cogfront_adapter.names import is_plain
from cogfront_adapter.slot import Source
from cogfront_adapter.toml_file import located

_ADDRESS = re.compile(r"grpcs?://(\[[0-9A-Fa-f:]+\]|[\w.-]+):\d{1,5}")


def is_worker_name(reference: str) -> bool:
    """Whether this is `model` or `lab/model`, which names a queue and nothing on any machine."""
    return reference.count("/") <= 1 and all(map(is_plain, reference.split("/")))


def sources_of(study: Study) -> dict[str, Source]:
    """By the name that the study's theories use for each."""
    sources = {}
    for name, theory in study.theories.items():
        with located(f"{study.origin}: theories.{name}.model"):
            sources[theory.model] = find_source(theory.model, Path.cwd())
    return sources


def find_source(reference: str, folder: Path) -> Source:
    """Resolve a bundled name, a .py file, a model .toml or a grpc:// address. Paths are relative to `folder`."""
    if entry := cogfront_models.BUNDLED.get(reference):
        if entry.endswith(".toml"):
            return Source("command", str(Path(cogfront_models.__file__).parent / entry))
        return Source("module", f"cogfront_models.{entry}")
    if reference.startswith(FUNCTION_PREFIX):
        return Source("function", held_function(reference).reference)
    if "://" in reference:
        if not _ADDRESS.fullmatch(reference):
            raise InputError(f"{reference!r} is not a model's address. Write it like grpc://localhost:50051.")
        return Source("grpc", reference)
    if any(character < " " for character in reference):
        raise InputError(f"the path {reference!r} holds a control character. Write it with forward slashes.")
    path = (folder / reference).resolve()
    if path.suffix in (".py", ".toml"):
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
            raise InputError(f"the model file {path} does not exist. Check the path.")
        return Source("python" if path.suffix == ".py" else "command", str(path))
    raise InputError(
        f"there is no bundled model {reference!r}. {suggest(reference, cogfront_models.BUNDLED)} Your own model is a "
        ".py file, a model .toml, grpc://host:port or, with --nats, a worker's name."
    )
