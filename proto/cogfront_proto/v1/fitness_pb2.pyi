from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class MeasureKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MEASURE_KIND_UNSPECIFIED: _ClassVar[MeasureKind]
    MEASURE_KIND_MEAN: _ClassVar[MeasureKind]

class Mode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MODE_UNSPECIFIED: _ClassVar[Mode]
    MODE_PREDICT: _ClassVar[Mode]
    MODE_SIMULATE: _ClassVar[Mode]
MEASURE_KIND_UNSPECIFIED: MeasureKind
MEASURE_KIND_MEAN: MeasureKind
MODE_UNSPECIFIED: Mode
MODE_PREDICT: Mode
MODE_SIMULATE: Mode

class Experiment(_message.Message):
    __slots__ = ("name", "id", "design_json", "key", "settings_json", "tables_json", "inputs")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    DESIGN_JSON_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_JSON_FIELD_NUMBER: _ClassVar[int]
    TABLES_JSON_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    name: str
    id: str
    design_json: str
    key: _containers.RepeatedScalarFieldContainer[str]
    settings_json: str
    tables_json: str
    inputs: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., id: _Optional[str] = ..., design_json: _Optional[str] = ..., key: _Optional[_Iterable[str]] = ..., settings_json: _Optional[str] = ..., tables_json: _Optional[str] = ..., inputs: _Optional[_Iterable[str]] = ...) -> None: ...

class DescribeRequest(_message.Message):
    __slots__ = ("experiment",)
    EXPERIMENT_FIELD_NUMBER: _ClassVar[int]
    experiment: Experiment
    def __init__(self, experiment: _Optional[_Union[Experiment, _Mapping]] = ...) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("name", "version", "parameters", "measures", "stochastic", "batch_size", "default_runs")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    STOCHASTIC_FIELD_NUMBER: _ClassVar[int]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_RUNS_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    parameters: _containers.RepeatedCompositeFieldContainer[Parameter]
    measures: _containers.RepeatedCompositeFieldContainer[Measure]
    stochastic: bool
    batch_size: int
    default_runs: int
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., parameters: _Optional[_Iterable[_Union[Parameter, _Mapping]]] = ..., measures: _Optional[_Iterable[_Union[Measure, _Mapping]]] = ..., stochastic: bool = ..., batch_size: _Optional[int] = ..., default_runs: _Optional[int] = ...) -> None: ...

class Measure(_message.Message):
    __slots__ = ("name", "kind")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: MeasureKind
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[_Union[MeasureKind, str]] = ...) -> None: ...

class Parameter(_message.Message):
    __slots__ = ("name", "number", "choice", "simplex", "default_value")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    CHOICE_FIELD_NUMBER: _ClassVar[int]
    SIMPLEX_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_VALUE_FIELD_NUMBER: _ClassVar[int]
    name: str
    number: Number
    choice: Choice
    simplex: Simplex
    default_value: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., number: _Optional[_Union[Number, _Mapping]] = ..., choice: _Optional[_Union[Choice, _Mapping]] = ..., simplex: _Optional[_Union[Simplex, _Mapping]] = ..., default_value: _Optional[_Iterable[float]] = ...) -> None: ...

class Number(_message.Message):
    __slots__ = ("min", "max", "step", "log", "integer", "lower_limit", "upper_limit")
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    LOWER_LIMIT_FIELD_NUMBER: _ClassVar[int]
    UPPER_LIMIT_FIELD_NUMBER: _ClassVar[int]
    min: float
    max: float
    step: float
    log: bool
    integer: bool
    lower_limit: float
    upper_limit: float
    def __init__(self, min: _Optional[float] = ..., max: _Optional[float] = ..., step: _Optional[float] = ..., log: bool = ..., integer: bool = ..., lower_limit: _Optional[float] = ..., upper_limit: _Optional[float] = ...) -> None: ...

class Choice(_message.Message):
    __slots__ = ("options_json",)
    OPTIONS_JSON_FIELD_NUMBER: _ClassVar[int]
    options_json: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, options_json: _Optional[_Iterable[str]] = ...) -> None: ...

class Simplex(_message.Message):
    __slots__ = ("size",)
    SIZE_FIELD_NUMBER: _ClassVar[int]
    size: int
    def __init__(self, size: _Optional[int] = ...) -> None: ...

class ParameterValues(_message.Message):
    __slots__ = ("name", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...

class EvaluateRequest(_message.Message):
    __slots__ = ("experiment", "measures", "genotypes", "parameters", "runs", "first_run", "seeds", "timeout_seconds", "mode")
    EXPERIMENT_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    GENOTYPES_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    FIRST_RUN_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    experiment: Experiment
    measures: _containers.RepeatedScalarFieldContainer[str]
    genotypes: int
    parameters: _containers.RepeatedCompositeFieldContainer[ParameterValues]
    runs: int
    first_run: int
    seeds: _containers.RepeatedScalarFieldContainer[int]
    timeout_seconds: float
    mode: Mode
    def __init__(self, experiment: _Optional[_Union[Experiment, _Mapping]] = ..., measures: _Optional[_Iterable[str]] = ..., genotypes: _Optional[int] = ..., parameters: _Optional[_Iterable[_Union[ParameterValues, _Mapping]]] = ..., runs: _Optional[int] = ..., first_run: _Optional[int] = ..., seeds: _Optional[_Iterable[int]] = ..., timeout_seconds: _Optional[float] = ..., mode: _Optional[_Union[Mode, str]] = ...) -> None: ...

class EvaluateResponse(_message.Message):
    __slots__ = ("model_version", "values", "absent", "failures")
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    model_version: str
    values: bytes
    absent: bytes
    failures: _containers.RepeatedCompositeFieldContainer[Failure]
    def __init__(self, model_version: _Optional[str] = ..., values: _Optional[bytes] = ..., absent: _Optional[bytes] = ..., failures: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("position", "reason", "log")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    position: int
    reason: str
    log: str
    def __init__(self, position: _Optional[int] = ..., reason: _Optional[str] = ..., log: _Optional[str] = ...) -> None: ...
