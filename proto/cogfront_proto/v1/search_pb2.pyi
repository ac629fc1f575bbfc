from cogfront_proto.v1 import array_pb2 as _array_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Stream(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STREAM_UNSPECIFIED: _ClassVar[Stream]
    STREAM_SEARCH: _ClassVar[Stream]
    STREAM_CONFIRM: _ClassVar[Stream]
STREAM_UNSPECIFIED: Stream
STREAM_SEARCH: Stream
STREAM_CONFIRM: Stream

class Step(_message.Message):
    __slots__ = ("study", "search", "position", "events", "problem_json", "checkpoint", "wants_checkpoint")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_JSON_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    WANTS_CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    study: str
    search: str
    position: int
    events: _containers.RepeatedCompositeFieldContainer[Event]
    problem_json: str
    checkpoint: Checkpoint
    wants_checkpoint: bool
    def __init__(self, study: _Optional[str] = ..., search: _Optional[str] = ..., position: _Optional[int] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., problem_json: _Optional[str] = ..., checkpoint: _Optional[_Union[Checkpoint, _Mapping]] = ..., wants_checkpoint: bool = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("budget", "feedback")
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    FEEDBACK_FIELD_NUMBER: _ClassVar[int]
    budget: int
    feedback: Feedback
    def __init__(self, budget: _Optional[int] = ..., feedback: _Optional[_Union[Feedback, _Mapping]] = ...) -> None: ...

class Feedback(_message.Message):
    __slots__ = ("batches",)
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    batches: _containers.RepeatedCompositeFieldContainer[ScoredBatch]
    def __init__(self, batches: _Optional[_Iterable[_Union[ScoredBatch, _Mapping]]] = ...) -> None: ...

class ScoredBatch(_message.Message):
    __slots__ = ("batch", "scores", "completed", "mean", "count", "spread")
    BATCH_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    COMPLETED_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    batch: Batch
    scores: _array_pb2.Array
    completed: _array_pb2.Array
    mean: _array_pb2.Array
    count: _array_pb2.Array
    spread: _array_pb2.Array
    def __init__(self, batch: _Optional[_Union[Batch, _Mapping]] = ..., scores: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., completed: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., mean: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., count: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., spread: _Optional[_Union[_array_pb2.Array, _Mapping]] = ...) -> None: ...

class Proposal(_message.Message):
    __slots__ = ("study", "search", "position", "rounds", "checkpoint", "converged", "needs_state", "error")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    CONVERGED_FIELD_NUMBER: _ClassVar[int]
    NEEDS_STATE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    study: str
    search: str
    position: int
    rounds: _containers.RepeatedCompositeFieldContainer[Round]
    checkpoint: Checkpoint
    converged: bool
    needs_state: bool
    error: str
    def __init__(self, study: _Optional[str] = ..., search: _Optional[str] = ..., position: _Optional[int] = ..., rounds: _Optional[_Iterable[_Union[Round, _Mapping]]] = ..., checkpoint: _Optional[_Union[Checkpoint, _Mapping]] = ..., converged: bool = ..., needs_state: bool = ..., error: _Optional[str] = ...) -> None: ...

class Round(_message.Message):
    __slots__ = ("batches",)
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    batches: _containers.RepeatedCompositeFieldContainer[Batch]
    def __init__(self, batches: _Optional[_Iterable[_Union[Batch, _Mapping]]] = ...) -> None: ...

class Batch(_message.Message):
    __slots__ = ("theory", "stream", "genotypes", "runs", "first_seed")
    THEORY_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    GENOTYPES_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    FIRST_SEED_FIELD_NUMBER: _ClassVar[int]
    theory: str
    stream: Stream
    genotypes: _array_pb2.Array
    runs: int
    first_seed: _array_pb2.Array
    def __init__(self, theory: _Optional[str] = ..., stream: _Optional[_Union[Stream, str]] = ..., genotypes: _Optional[_Union[_array_pb2.Array, _Mapping]] = ..., runs: _Optional[int] = ..., first_seed: _Optional[_Union[_array_pb2.Array, _Mapping]] = ...) -> None: ...

class Checkpoint(_message.Message):
    __slots__ = ("version", "values_json", "arrays")
    class ArraysEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _array_pb2.Array
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_array_pb2.Array, _Mapping]] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    VALUES_JSON_FIELD_NUMBER: _ClassVar[int]
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    version: int
    values_json: str
    arrays: _containers.MessageMap[str, _array_pb2.Array]
    def __init__(self, version: _Optional[int] = ..., values_json: _Optional[str] = ..., arrays: _Optional[_Mapping[str, _array_pb2.Array]] = ...) -> None: ...
