from cogfront_proto.v1 import fitness_pb2 as _fitness_pb2
from cogfront_proto.v1 import worker_pb2 as _worker_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReplyState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REPLY_STATE_UNSPECIFIED: _ClassVar[ReplyState]
    REPLY_STATE_CONTINUE: _ClassVar[ReplyState]
    REPLY_STATE_ANSWER: _ClassVar[ReplyState]
    REPLY_STATE_REFUSED: _ClassVar[ReplyState]
    REPLY_STATE_FAILED: _ClassVar[ReplyState]
REPLY_STATE_UNSPECIFIED: ReplyState
REPLY_STATE_CONTINUE: ReplyState
REPLY_STATE_ANSWER: ReplyState
REPLY_STATE_REFUSED: ReplyState
REPLY_STATE_FAILED: ReplyState

class Request(_message.Message):
    __slots__ = ("call", "size", "offset", "data", "reading")
    CALL_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    READING_FIELD_NUMBER: _ClassVar[int]
    call: str
    size: int
    offset: int
    data: bytes
    reading: bool
    def __init__(self, call: _Optional[str] = ..., size: _Optional[int] = ..., offset: _Optional[int] = ..., data: _Optional[bytes] = ..., reading: bool = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ("state", "size", "data", "error")
    STATE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    state: ReplyState
    size: int
    data: bytes
    error: str
    def __init__(self, state: _Optional[_Union[ReplyState, str]] = ..., size: _Optional[int] = ..., data: _Optional[bytes] = ..., error: _Optional[str] = ...) -> None: ...

class Assignment(_message.Message):
    __slots__ = ("name", "task", "alone")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    ALONE_FIELD_NUMBER: _ClassVar[int]
    name: str
    task: _worker_pb2.Task
    alone: bool
    def __init__(self, name: _Optional[str] = ..., task: _Optional[_Union[_worker_pb2.Task, _Mapping]] = ..., alone: bool = ...) -> None: ...

class WorkerMessage(_message.Message):
    __slots__ = ("worker", "version", "heartbeat", "started", "result", "returned", "fetch_task", "fetch_experiment")
    WORKER_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    STARTED_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    RETURNED_FIELD_NUMBER: _ClassVar[int]
    FETCH_TASK_FIELD_NUMBER: _ClassVar[int]
    FETCH_EXPERIMENT_FIELD_NUMBER: _ClassVar[int]
    worker: str
    version: str
    heartbeat: Heartbeat
    started: str
    result: _worker_pb2.Result
    returned: str
    fetch_task: str
    fetch_experiment: str
    def __init__(self, worker: _Optional[str] = ..., version: _Optional[str] = ..., heartbeat: _Optional[_Union[Heartbeat, _Mapping]] = ..., started: _Optional[str] = ..., result: _Optional[_Union[_worker_pb2.Result, _Mapping]] = ..., returned: _Optional[str] = ..., fetch_task: _Optional[str] = ..., fetch_experiment: _Optional[str] = ...) -> None: ...

class Heartbeat(_message.Message):
    __slots__ = ("slots", "held", "leaving")
    SLOTS_FIELD_NUMBER: _ClassVar[int]
    HELD_FIELD_NUMBER: _ClassVar[int]
    LEAVING_FIELD_NUMBER: _ClassVar[int]
    slots: int
    held: _containers.RepeatedScalarFieldContainer[str]
    leaving: bool
    def __init__(self, slots: _Optional[int] = ..., held: _Optional[_Iterable[str]] = ..., leaving: bool = ...) -> None: ...

class WorkerAnswer(_message.Message):
    __slots__ = ("pull_subject", "heartbeat_seconds", "unwanted", "task", "experiment")
    PULL_SUBJECT_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    UNWANTED_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    EXPERIMENT_FIELD_NUMBER: _ClassVar[int]
    pull_subject: str
    heartbeat_seconds: float
    unwanted: _containers.RepeatedScalarFieldContainer[str]
    task: _worker_pb2.Task
    experiment: _fitness_pb2.Experiment
    def __init__(self, pull_subject: _Optional[str] = ..., heartbeat_seconds: _Optional[float] = ..., unwanted: _Optional[_Iterable[str]] = ..., task: _Optional[_Union[_worker_pb2.Task, _Mapping]] = ..., experiment: _Optional[_Union[_fitness_pb2.Experiment, _Mapping]] = ...) -> None: ...

class Command(_message.Message):
    __slots__ = ("submit", "list_studies", "list_models", "cancel", "read_record", "perform")
    SUBMIT_FIELD_NUMBER: _ClassVar[int]
    LIST_STUDIES_FIELD_NUMBER: _ClassVar[int]
    LIST_MODELS_FIELD_NUMBER: _ClassVar[int]
    CANCEL_FIELD_NUMBER: _ClassVar[int]
    READ_RECORD_FIELD_NUMBER: _ClassVar[int]
    PERFORM_FIELD_NUMBER: _ClassVar[int]
    submit: Submit
    list_studies: ListStudies
    list_models: ListModels
    cancel: Cancel
    read_record: ReadRecord
    perform: Perform
    def __init__(self, submit: _Optional[_Union[Submit, _Mapping]] = ..., list_studies: _Optional[_Union[ListStudies, _Mapping]] = ..., list_models: _Optional[_Union[ListModels, _Mapping]] = ..., cancel: _Optional[_Union[Cancel, _Mapping]] = ..., read_record: _Optional[_Union[ReadRecord, _Mapping]] = ..., perform: _Optional[_Union[Perform, _Mapping]] = ...) -> None: ...

class Submit(_message.Message):
    __slots__ = ("handle", "study_json", "record_id")
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    STUDY_JSON_FIELD_NUMBER: _ClassVar[int]
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    handle: str
    study_json: str
    record_id: str
    def __init__(self, handle: _Optional[str] = ..., study_json: _Optional[str] = ..., record_id: _Optional[str] = ...) -> None: ...

class ListStudies(_message.Message):
    __slots__ = ("handles", "wait_seconds")
    HANDLES_FIELD_NUMBER: _ClassVar[int]
    WAIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    handles: _containers.RepeatedScalarFieldContainer[str]
    wait_seconds: float
    def __init__(self, handles: _Optional[_Iterable[str]] = ..., wait_seconds: _Optional[float] = ...) -> None: ...

class ListModels(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Cancel(_message.Message):
    __slots__ = ("handle", "delete")
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    DELETE_FIELD_NUMBER: _ClassVar[int]
    handle: str
    delete: bool
    def __init__(self, handle: _Optional[str] = ..., delete: bool = ...) -> None: ...

class ReadRecord(_message.Message):
    __slots__ = ("handle", "copy", "offset")
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    COPY_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    handle: str
    copy: str
    offset: int
    def __init__(self, handle: _Optional[str] = ..., copy: _Optional[str] = ..., offset: _Optional[int] = ...) -> None: ...

class Perform(_message.Message):
    __slots__ = ("model", "task")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    model: str
    task: _worker_pb2.Task
    def __init__(self, model: _Optional[str] = ..., task: _Optional[_Union[_worker_pb2.Task, _Mapping]] = ...) -> None: ...

class CommandAnswer(_message.Message):
    __slots__ = ("studies", "offers", "piece", "result", "awaited")
    STUDIES_FIELD_NUMBER: _ClassVar[int]
    OFFERS_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    AWAITED_FIELD_NUMBER: _ClassVar[int]
    studies: _containers.RepeatedCompositeFieldContainer[StudyStatus]
    offers: _containers.RepeatedCompositeFieldContainer[Offer]
    piece: RecordPiece
    result: _worker_pb2.Result
    awaited: str
    def __init__(self, studies: _Optional[_Iterable[_Union[StudyStatus, _Mapping]]] = ..., offers: _Optional[_Iterable[_Union[Offer, _Mapping]]] = ..., piece: _Optional[_Union[RecordPiece, _Mapping]] = ..., result: _Optional[_Union[_worker_pb2.Result, _Mapping]] = ..., awaited: _Optional[str] = ...) -> None: ...

class StudyStatus(_message.Message):
    __slots__ = ("handle", "name", "state", "problem", "theories", "awaited")
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    THEORIES_FIELD_NUMBER: _ClassVar[int]
    AWAITED_FIELD_NUMBER: _ClassVar[int]
    handle: str
    name: str
    state: str
    problem: str
    theories: _containers.RepeatedCompositeFieldContainer[TheoryProgress]
    awaited: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, handle: _Optional[str] = ..., name: _Optional[str] = ..., state: _Optional[str] = ..., problem: _Optional[str] = ..., theories: _Optional[_Iterable[_Union[TheoryProgress, _Mapping]]] = ..., awaited: _Optional[_Iterable[str]] = ...) -> None: ...

class TheoryProgress(_message.Message):
    __slots__ = ("theory", "model", "version", "stage", "evaluations", "budget", "failed_runs", "failures", "tasks_out", "awaits_optimizer", "problem", "bad_input", "seconds_left")
    class FailuresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    THEORY_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    EVALUATIONS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    FAILED_RUNS_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    TASKS_OUT_FIELD_NUMBER: _ClassVar[int]
    AWAITS_OPTIMIZER_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    BAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    SECONDS_LEFT_FIELD_NUMBER: _ClassVar[int]
    theory: str
    model: str
    version: str
    stage: str
    evaluations: float
    budget: int
    failed_runs: int
    failures: _containers.ScalarMap[str, int]
    tasks_out: int
    awaits_optimizer: bool
    problem: str
    bad_input: bool
    seconds_left: float
    def __init__(self, theory: _Optional[str] = ..., model: _Optional[str] = ..., version: _Optional[str] = ..., stage: _Optional[str] = ..., evaluations: _Optional[float] = ..., budget: _Optional[int] = ..., failed_runs: _Optional[int] = ..., failures: _Optional[_Mapping[str, int]] = ..., tasks_out: _Optional[int] = ..., awaits_optimizer: bool = ..., problem: _Optional[str] = ..., bad_input: bool = ..., seconds_left: _Optional[float] = ...) -> None: ...

class Offer(_message.Message):
    __slots__ = ("model", "version", "workers", "slots", "tasks_queued", "tasks_held")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    WORKERS_FIELD_NUMBER: _ClassVar[int]
    SLOTS_FIELD_NUMBER: _ClassVar[int]
    TASKS_QUEUED_FIELD_NUMBER: _ClassVar[int]
    TASKS_HELD_FIELD_NUMBER: _ClassVar[int]
    model: str
    version: str
    workers: int
    slots: int
    tasks_queued: int
    tasks_held: int
    def __init__(self, model: _Optional[str] = ..., version: _Optional[str] = ..., workers: _Optional[int] = ..., slots: _Optional[int] = ..., tasks_queued: _Optional[int] = ..., tasks_held: _Optional[int] = ...) -> None: ...

class RecordPiece(_message.Message):
    __slots__ = ("copy", "size", "data")
    COPY_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    copy: str
    size: int
    data: bytes
    def __init__(self, copy: _Optional[str] = ..., size: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...
