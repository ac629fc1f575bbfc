"""A theory's parameters as columns of numbers.

A *genotype* holds the values that the model gets. A *point* holds only the free parameters, each scaled to [0, 1],
with a simplex as its weights and a choice as a 1 among 0s. Searches work on points.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from pydantic import BaseModel, ConfigDict

from cogfront_adapter.parameters import Option
from cogfront_proto.arrays import Floats


class Gene(BaseModel):
    """One parameter: fixed, a number in a range, one of some choices, or a simplex."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    experiments: list[str]  # those that it is sent to
    suffix: str = ""  # "@experiment" if it is fitted for each
    fixed: list[float] | None = None
    low: float = 0
    high: float = 0
    step: float = 0
    log: bool = False
    choices: list[float] | None = None
    simplex: int = 0
    integer: bool = False
    options: list[Option] | None = None  # of a model's choice, whose value is an index into these

    @property
    def columns(self) -> list[str]:
        if self.simplex:
            return [f"{self.name}.{index + 1}{self.suffix}" for index in range(self.simplex)]
        return [self.name + self.suffix]

    @property
    def coordinates(self) -> int:
        return 0 if self.fixed else self.simplex or len(self.choices or [0])

    @property
    def levels(self) -> float:
        """How many values it can take."""
        if self.fixed or self.choices:
            return len(self.choices or [0])
        return math.floor((self.high - self.low) / self.step + 1e-9) + 1 if self.step else math.inf

    def shown(self, value: float) -> Option:
        """A genotype's entry as the user wrote it."""
        if self.options:
            return self.options[int(value)]
        return int(value) if self.integer else value

    def values(self, point: Floats) -> Floats:
        if self.fixed:
            return np.tile(self.fixed, (len(point), 1))
        if self.simplex:
            return point
        if self.choices:
            return np.array(self.choices)[point.argmax(axis=1), None]
        if self.log:
            value = np.where(point >= 1, self.high, self.low * (self.high / self.low) ** point)
        else:
            top = self.low + (self.levels - 1) * self.step if self.step else self.high
            value = self.low * (1 - point) + top * point
        if self.step:
            value = self.low + np.clip(np.round((value - self.low) / self.step), 0, self.levels - 1) * self.step
            value = value.round(max(_decimals(self.low), _decimals(self.step)))  # 0.07, not 0.07000000000000001
        clipped: Floats = np.clip(value, self.low, self.high) + 0.0  # no negative zero
        return clipped

    def point(self, values: Floats) -> Floats:
        if self.fixed:
            return values[:, :0]
        if self.simplex:
            return values
        if self.choices:
            one_hot: Floats = np.eye(len(self.choices))[np.abs(values - self.choices).argmin(axis=1)]
            return one_hot
        if self.log:
            decades: Floats = np.log(np.maximum(values, self.low) / self.low)
            return decades / math.log(self.high / self.low)
        return (values - self.low) / ((self.levels - 1) * self.step if self.step else self.high - self.low)


def _decimals(number: float) -> int:
    return len(np.format_float_positional(number).partition(".")[2])


class Space:
    def __init__(self, genes: Sequence[Gene]) -> None:
        self.genes = list(genes)
        self.columns = [column for gene in genes for column in gene.columns]
        self.column_slices = _slices([len(gene.columns) for gene in genes])
        self.point_slices = _slices([gene.coordinates for gene in genes])
        self.coordinates = sum(gene.coordinates for gene in genes)
        self.free = [(gene, part) for gene, part in zip(genes, self.point_slices, strict=True) if not gene.fixed]

    @cached_property
    def free_parameters(self) -> int:
        return sum(gene.simplex - 1 if gene.simplex else 1 for gene, _ in self.free)

    @cached_property
    def size(self) -> float:
        """How many genotypes there are."""
        return math.prod(float(gene.levels) for gene in self.genes)

    def genotypes(self, points: Floats) -> Floats:
        parts = [gene.values(points[:, part]) for gene, part in zip(self.genes, self.point_slices, strict=True)]
        return np.hstack([points[:, :0], *parts])

    def points(self, genotypes: Floats) -> Floats:
        parts = [gene.point(genotypes[:, part]) for gene, part in zip(self.genes, self.column_slices, strict=True)]
        return np.hstack([genotypes[:, :0], *parts])

    def snap(self, points: Floats, *, to_steps: bool = True) -> Floats:
        """The nearest legal points."""
        snapped: Floats = np.clip(points, 0, 1)
        for gene, part in self.free:
            if gene.simplex:
                snapped[:, part] = _onto_simplex(points[:, part])
            elif gene.choices:
                snapped[:, part] = np.eye(len(gene.choices))[points[:, part].argmax(axis=1)]
            elif gene.step and to_steps:
                snapped[:, part] = gene.point(gene.values(snapped[:, part]))
        return snapped

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        """Points spread evenly over the space: a Latin hypercube."""
        strata = rng.permuted(np.tile(np.arange(count), (self.coordinates, 1)), axis=1).T
        points = (strata + rng.random(strata.shape)) / count
        for gene, part in self.free:
            if gene.simplex:
                gaps = -np.log1p(-points[:, part]) + 1e-12
                points[:, part] = gaps / gaps.sum(axis=1, keepdims=True)
            elif gene.choices:
                points[:, part] = np.eye(len(gene.choices))[(points[:, part.start] * gene.levels).astype(int)]
            elif gene.step and not gene.log:
                points[:, part] = np.floor(points[:, part] * gene.levels) / (gene.levels - 1)
        return self.snap(np.ascontiguousarray(points))

    def every_genotype(self) -> Iterator[tuple[float, ...]]:
        """Only for a space of finite size."""

        def settings(gene: Gene) -> list[list[float]]:
            if gene.fixed or gene.choices:
                return [gene.fixed] if gene.fixed else [[choice] for choice in gene.choices or ()]
            linear = gene.model_copy(update={"log": False})
            values: list[list[float]] = linear.values(np.linspace(0, 1, int(gene.levels))[:, None]).tolist()
            return values

        return (tuple(itertools.chain(*parts)) for parts in itertools.product(*map(settings, self.genes)))

    def shown(self, genotype: Floats) -> dict[str, Option]:
        """A genotype by column name, as the user would write it."""
        genes = (gene for gene in self.genes for _ in gene.columns)
        return {c: gene.shown(v) for c, gene, v in zip(self.columns, genes, genotype.tolist(), strict=True)}


def _slices(widths: list[int]) -> list[slice]:
    return [slice(stop - width, stop) for width, stop in zip(widths, itertools.accumulate(widths), strict=True)]


def _onto_simplex(points: Floats) -> Floats:
    """Euclidean projection (Held, Wolfe & Crowder 1974)."""
    descending = -np.sort(-points, axis=1)
    shift = ((descending.cumsum(axis=1) - 1) / np.arange(1, points.shape[1] + 1)).max(axis=1, keepdims=True)
    projected: Floats = np.clip(points - shift, 0, 1)
    return projected
