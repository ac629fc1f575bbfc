"""Combines what a model declares about a parameter with what a study says about it."""

import dataclasses
import math
from typing import Any

from cogfront.study.space import Gene
from cogfront.study.study import Override, Setting
from cogfront_adapter.parameters import Choice, Integer, Parameter, Real, Simplex


def make_gene(name: str, declared: Parameter, setting: Setting | None, *, free: bool | None, **where: Any) -> Gene:
    """`free` is whether the theory's list of free parameters holds this one, if it has a list. Raises ValueError."""
    common: dict[str, Any] = {"name": name, **where}
    match declared:
        case Real():
            common["integer"] = isinstance(declared, Integer)
        case Choice():
            common["options"] = list(declared.options)
        case Simplex():
            common["simplex"] = declared.size
    if setting is None and (free is False or (isinstance(declared, Real) and declared.min is None and not free)):
        if declared.default is None:
            raise ValueError("it has no default to be held at. Give it a value, or add it to `free`.")
        return Gene(fixed=fixed_value(declared, declared.default), **common)
    if setting is not None and not isinstance(setting, Override):
        if free:
            raise ValueError("it is both fixed and listed in `free`. Remove one.")
        return Gene(fixed=fixed_value(declared, setting), **common)
    return Gene(**common, **_search_range(declared, setting or Override()))


def fixed_value(declared: Parameter, value: Any) -> list[float]:
    """A user's value as a genotype holds it."""
    match declared:
        case Choice():
            return [declared.index(value)]
        case Simplex():
            if not isinstance(value, list | tuple):
                raise ValueError(f"give a list of {declared.size} weights, not {value!r}")
            declared.check(value)
            return list(value)
        case Real():
            if isinstance(value, list) and len(value) == 2:
                raise ValueError(f"give a number. For a range, write {{ min = {value[0]:g}, max = {value[1]:g} }}.")
            if isinstance(value, bool) or not isinstance(value, int | float):
                raise ValueError(f"give a number, not {value!r}")
            declared.check(value)
            return [value]


def _search_range(declared: Parameter, override: Override) -> dict[str, Any]:
    given = override.model_fields_set - {"per"}
    allowed = {"choices"} if isinstance(declared, Choice) else {"simplex"}
    if isinstance(declared, Real):
        allowed = {"choices"} if "choices" in given else {"min", "max", "step", "log", "integer"}
    if extra := given - allowed:
        raise ValueError(f"{min(extra)!r} cannot be set here. Use only: {', '.join(sorted(allowed))}, per.")
    if isinstance(declared, Simplex):
        if override.simplex not in (None, declared.size):
            raise ValueError(f"the model has {declared.size} weights here, not {override.simplex}")
        return {"fixed": [1]} if declared.size == 1 else {}
    if isinstance(declared, Choice) or override.choices is not None:
        own = declared.options if isinstance(declared, Choice) else []
        options = Choice(own if override.choices is None else override.choices).options
        choices = [fixed_value(declared, option)[0] for option in options]
        return {"choices" if len(choices) > 1 else "fixed": choices}
    return _number_range(declared, override)


def _number_range(declared: Real, override: Override) -> dict[str, Any]:
    changes = {key: getattr(override, key) for key in override.model_fields_set & {"min", "max", "step", "log"}}
    if changes.get("step") == 0 or (changes.get("log") and "step" not in changes):
        changes["step"] = None
    elif changes.get("step"):
        changes.setdefault("log", False)
    if declared.min is None and not {"min", "max"} <= set(changes):
        raise ValueError("the model gives it no range. Give both min and max.")
    number = dataclasses.replace(declared, **changes)
    assert number.min is not None and number.max is not None
    whole = isinstance(declared, Integer) or override.integer
    if whole and any(value != round(value) for value in (number.min, number.max, number.step or 1)):
        raise ValueError("an integer's min, max and step must be whole numbers")
    step = number.step or (1 if whole else 0)
    if not math.isfinite(number.max / number.min if number.log else number.max - number.min):
        raise ValueError("the range is too wide to search. Narrow it.")
    if step and max(abs(number.min), abs(number.max)) / step > 2**53:
        raise ValueError(f"the step ({step:g}) is too fine for numbers of this size. Widen it, or narrow the range.")
    if number.max - number.min < step * (1 - 1e-9) or number.max == number.min:
        if number.max > number.min:
            raise ValueError(f"the step ({step:g}) is wider than the range. Make it smaller, or fix the parameter.")
        return {"fixed": [number.min]}
    return {"low": number.min, "high": number.max, "step": step, "log": number.log}
