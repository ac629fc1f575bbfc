"""Fit rival cognitive theories to the same human data and see which survive."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cogfront.api.outcomes import GroupResult, Result, Stopped, Summary, open_results
    from cogfront.api.study import Study, verify
    from cogfront.compare.verification import NotReproduced
    from cogfront_adapter import Choice, Experiment, Failed, Integer, Real, Simplex, model
    from cogfront_adapter.errors import CogfrontError, InputError

__all__ = [
    "Choice",
    "CogfrontError",
    "Experiment",
    "Failed",
    "GroupResult",
    "InputError",
    "Integer",
    "NotReproduced",
    "Real",
    "Result",
    "Simplex",
    "Stopped",
    "Study",
    "Summary",
    "model",
    "open_results",
    "verify",
]

# Loaded on first use, so that the command line starts without NumPy.
_HOMES = {
    **dict.fromkeys(__all__, "cogfront_adapter"),
    **dict.fromkeys(("CogfrontError", "InputError"), "cogfront_adapter.errors"),
    **dict.fromkeys(("GroupResult", "Result", "Stopped", "Summary", "open_results"), "cogfront.api.outcomes"),
    **dict.fromkeys(("Study", "verify"), "cogfront.api.study"),
    "NotReproduced": "cogfront.compare.verification",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
