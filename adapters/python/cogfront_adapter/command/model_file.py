"""The .toml file that declares a model that is a command."""

import hashlib
from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from cogfront_adapter.errors import InputError, Refused, suggest
from cogfront_adapter.experiment import Experiment
from cogfront_adapter.names import check_plain
from cogfront_adapter.parameters import Parameter, declare
from cogfront_adapter.toml_file import ParameterTable, Table, read_toml
from cogfront_proto.v1 import fitness_pb2 as pb

Count = Annotated[int, Field(ge=1, lt=2**31)]


class ModelTable(Table):
    name: str | None = None
    version: str | None = None
    command: list[str] = Field(min_length=1)
    measures: list[str] = Field(min_length=1)
    # A noisy model taken for a deterministic one would be fitted to a single run, so the default is the safe one.
    stochastic: bool = True
    runs: Count = 100
    parameters: dict[str, ParameterTable] = Field(default_factory=dict)
    columns: list[str] = Field(default_factory=list)
    files: list[str] = Field(default_factory=list)
    once: bool | None = None
    restart_after: Count = 1_000_000
    restart_growth_mb: Count = 1024
    memory_limit_mb: Count | None = None

    @field_validator("command", mode="before")
    @classmethod
    def _is_words(cls, command: object) -> object:
        if isinstance(command, str) or "\\x00" in repr(command):
            raise ValueError('write it as a list of words, such as ["Rscript", "model.R"]; no shell reads it')
        return command

    @field_validator("measures")
    @classmethod
    def _are_distinct(cls, measures: list[str]) -> list[str]:
        if len(set(measures)) < len(measures):
            raise ValueError("a measure is listed twice; remove one")
        return measures


class ModelFile:
    """Raises Refused if the file is wrong."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.table = read_toml(path, ModelTable)
        except InputError as error:
            raise Refused(str(error)) from None
        self.parameters: dict[str, Parameter] = {}
        place = "name"
        try:
            self.name = check_plain(self.table.name or path.stem, "model name")
            for name, entry in self.table.parameters.items():
                place = f"parameters.{name}"
                self.parameters[check_plain(name, "parameter name")] = entry.parameter()
        except ValueError as error:
            raise Refused(f"{path}: {place}: {error}.") from None
        self._sources = self._named_files()
        self._stamps = self._read_stamps()
        self.version = self.table.version or self._digest()

    def has_changed(self) -> bool:
        return self._read_stamps() != self._stamps

    def describe(self, experiment: Experiment | None) -> pb.DescribeResponse:
        for column in self.table.columns:
            if experiment and column not in experiment.design:
                raise Refused(f"{self.name} needs the design column {column!r}. {suggest(column, experiment.design)}")
        return pb.DescribeResponse(
            name=self.name,
            version=self.version,
            parameters=[declare(name, parameter) for name, parameter in self.parameters.items()],
            measures=[pb.Measure(name=name, kind=pb.MEASURE_KIND_MEAN) for name in self.table.measures],
            stochastic=self.table.stochastic,
            batch_size=1,
            default_runs=self.table.runs,
        )

    def _named_files(self) -> list[Path]:
        folder = self.path.parent
        found = [folder / word for word in self.table.command if _is_file(folder / word)]
        for pattern in self.table.files:
            try:
                matches = [folder / pattern] if _is_file(folder / pattern) else sorted(folder.glob(pattern))
            except (ValueError, NotImplementedError):
                matches = []
            if not (files := list(filter(_is_file, matches))):
                raise Refused(f"{self.path}: files: {pattern!r} matches no file. Write it relative to this file.")
            found += files
        return [] if self.table.version else found

    def _read_stamps(self) -> list[tuple[int, int] | None]:
        states = [path.stat() if path.exists() else None for path in (self.path, *self._sources)]
        return [state and (state.st_mtime_ns, state.st_size) for state in states]

    def _digest(self) -> str:
        # The parsed table, so that comments and line endings make no new version.
        digest = hashlib.sha256(self.table.model_dump_json(exclude_defaults=True).encode())
        for path in self._sources:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:12]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a command's word can be a whole program, too long for a file name
        return False
