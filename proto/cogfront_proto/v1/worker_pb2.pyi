from cogfront_proto.v1 import array_pb2 as _array_pb2
from cogfront_proto.v1 import fitness_pb2 as _fitness_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Task(_message.Message):
    __slots__ = ("study", "id", "describe", "evaluate", "model_version", "scored", "each_run", "batch_genotypes")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    DESCRIBE_FIELD_NUMBER: _ClassVar[int]
    EVALUATE_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    SCORED_FIELD_NUMBER: _ClassVar[int]
    EACH_RUN_FIELD_NUMBER: _ClassVar[int]
    BATCH_GENOTYPES_FIELD_NUMBER: _ClassVar[int]
    study: str
    id: str
    describe: _fitness_pb2.DescribeRequest
    evaluate: _fitness_pb2.EvaluateRequest
    model_version: str
    scored: _array_pb2.Array
    each_run: bool
    batch_genotypes: int
    def __init__(self, study: _Optional[str] = ..., id: _Optional[str] = ..., describe: _Optional[_Union[_fitness_pb2.DescribeRequest, _Mapping]] = ..., evaluate: _Optional[_Union[_fitness_pb2.EvaluateRequest, _Mapping]] = ..., model_version: _Optional[str] = ..., scored: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., each_run: bool = ..., batch_genotypes: _Optional[int] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("study", "task_id", "model_version", "seconds", "description", "block", "lost", "refused", "broken")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    TASK_ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    BLOCK_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    BROKEN_FIELD_NUMBER: _ClassVar[int]
    study: str
    task_id: str
    model_version: str
    seconds: float
    description: _fitness_pb2.DescribeResponse
    block: Block
    lost: Problem
    refused: Problem
    broken: Problem
    def __init__(self, study: _Optional[str] = ..., task_id: _Optional[str] = ..., model_version: _Optional[str] = ..., seconds: _Optional[float] = ..., description: _Optional[_Union[_fitness_pb2.DescribeResponse, _Mapping]] = ..., block: _Optional[_Union[Block, _Mapping]] = ..., lost: _Optional[_Union[Problem, _Mapping]] = ..., refused: _Optional[_Union[Problem, _Mapping]] = ..., broken: _Optional[_Union[Problem, _Mapping]] = ...) -> None: ...

class Problem(_message.Message):
    __slots__ = ("reason", "log")
    REASON_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    reason: str
    log: str
    def __init__(self, reason: _Optional[str] = ..., log: _Optional[str] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ("completed", "values", "mean", "count", "spread", "failure_counts", "failures")
    class FailureCountsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    COMPLETED_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    FAILURE_COUNTS_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    completed: _array_pb2.Array
    values: _array_pb2.Array
    mean: _array_pb2.Array
    count: _array_pb2.Array
    spread: _array_pb2.Array
    failure_counts: _containers.ScalarMap[str, int]
    failures: _containers.RepeatedCompositeFieldContainer[_fitness_pb2.Failure]
    def __init__(self, completed: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., values: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., mean: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., count: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., spread: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., failure_counts: _Optional[_Mapping[str, int]] = ..., failures: _Optional[_Iterable[_Union[_fitness_pb2.Failure, _Mapping]]] = ...) -> None: ...
