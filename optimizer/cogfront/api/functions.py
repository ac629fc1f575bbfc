"""Packs a model that is a live function, with all that it uses, for our own child processes."""

import dataclasses
import dis
import functools
import hashlib
import io
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from cogfront_adapter.errors import InputError
from cogfront_adapter.held_functions import HeldFunction, hold
from cogfront_adapter.python_model import Model

_CACHED = type(functools.cache(abs))
# What Python adds to a class. It says where and when the class was defined, or follows from the rest.
_INCIDENTAL = {"__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "__dataclass_fields__", "_abc_impl"}


def pack(model: Model, place: str) -> HeldFunction:
    """The function and its variables as they are now. Unless it has a version of its own, they decide that too."""
    try:
        fingerprint = hashlib.sha256(_dumped(_Fingerprinter, dataclasses.replace(model, version=""))).hexdigest()[:12]
        version = model.version if model.own_version else fingerprint
        pickled = _dumped(_Packer, dataclasses.replace(model, version=version))
    except Exception as error:
        raise InputError(
            f"{place}: {model.name} uses something that cannot be sent to another process ({error}). "
            "Open files and connections inside the function, or move it to a .py file."
        ) from error
    return hold(model.name, f"{fingerprint}-{hashlib.sha256(version.encode()).hexdigest()[:4]}", pickled)


def _dumped(pickler: Callable[[io.BytesIO], Any], value: object) -> bytes:
    pickler(stream := io.BytesIO()).dump(value)
    return stream.getvalue()


def _is_importable(value: Any) -> bool:
    name = getattr(value, "__module__", None)
    found: object = None if name == "__main__" else sys.modules.get(name or "")
    for part in getattr(value, "__qualname__", "").split("."):
        found = getattr(found, part, None)
    return found is value


def _cached_again(function: Callable[..., object], options: dict[str, Any]) -> object:
    return functools.lru_cache(**options)(function)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if type(value) is _CACHED and not _is_importable(value):  # which cloudpickle would send by name alone
            return _cached_again, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


class _Fingerprinter(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes the same bytes for the same code and values in any session, so that a study resumes in a new kernel."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self._seen: dict[int, tuple[int, object]] = {}

    def persistent_id(self, value: Any) -> object:
        if type(value) is str:  # whether two equal strings are one object is an accident
            return value.encode(errors="surrogatepass")
        if isinstance(value, set | frozenset):
            return sorted(_dumped(_Fingerprinter, item) for item in value) or [b""]
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable
        if isinstance(value, ModuleType):
            return [value.__name__]
        is_wrapper = type(value) is _CACHED or (type(value).__module__.startswith("numba.") and callable(value))
        if is_wrapper and (inner := getattr(value, "__wrapped__", None)):
            return [inner]
        if not isinstance(value, FunctionType | type) or value.__module__ == "builtins" or _is_importable(value):
            return None
        if id(value) in self._seen:
            return [self._seen[id(value)][0]]
        self._seen[id(value)] = len(self._seen), value
        if isinstance(value, type):
            return value.__bases__, sorted(item for item in vars(value).items() if item[0] not in _INCIDENTAL)
        names = sorted(set(_names(value.__code__)) & value.__globals__.keys() - {"__file__"})
        used = [(name, value.__globals__[name]) for name in names]
        return value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used


def _names(code: CodeType) -> Iterator[str]:
    """The globals that it reads, and not the attributes, whose names another cell may happen to use."""
    yield from (one.argval for one in dis.get_instructions(code) if one.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
