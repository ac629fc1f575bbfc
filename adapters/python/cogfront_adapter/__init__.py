"""Write a model as one Python function. The rest of this package hosts models and serves them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cogfront_adapter.errors import Failed
    from cogfront_adapter.experiment import Experiment
    from cogfront_adapter.parameters import Choice, Integer, Real, Simplex
    from cogfront_adapter.python_model import Model, Predictions, model

__all__ = ["Choice", "Experiment", "Failed", "Integer", "Model", "Predictions", "Real", "Simplex", "model"]

_HOMES = {
    "errors": ("Failed",),
    "experiment": ("Experiment",),
    "parameters": ("Choice", "Integer", "Real", "Simplex"),
    "python_model": ("Model", "Predictions", "model"),
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line starts without NumPy.
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
