"""Kinds of parameter that several models have."""

from math import inf
from typing import Annotated

from cogfront_adapter import Real
from cogfront_models.reading import Floats

Proportion = Annotated[Floats, Real(0, 1, limits=(0, 1))]
Seconds = Annotated[Floats, Real(0, 3, limits=(0, inf))]
