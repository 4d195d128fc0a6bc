from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TaskSpec(_message.Message):
    __slots__ = ("task_name", "task_type", "parameter", "input", "output")
    class Parameter(_message.Message):
        __slots__ = ("name", "value")
        NAME_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        name: str
        value: str
        def __init__(self, name: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TASK_NAME_FIELD_NUMBER: _ClassVar[int]
    TASK_TYPE_FIELD_NUMBER: _ClassVar[int]
    PARAMETER_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    task_name: str
    task_type: str
    parameter: _containers.RepeatedCompositeFieldContainer[TaskSpec.Parameter]
    input: _containers.RepeatedCompositeFieldContainer[TaskInput]
    output: _containers.RepeatedCompositeFieldContainer[TaskOutput]
    def __init__(self, task_name: _Optional[str] = ..., task_type: _Optional[str] = ..., parameter: _Optional[_Iterable[_Union[TaskSpec.Parameter, _Mapping]]] = ..., input: _Optional[_Iterable[_Union[TaskInput, _Mapping]]] = ..., output: _Optional[_Iterable[_Union[TaskOutput, _Mapping]]] = ...) -> None: ...

class TaskInput(_message.Message):
    __slots__ = ("name", "creator", "file_format", "record_format", "multi_file", "part")
    class Part(_message.Message):
        __slots__ = ("file_pattern", "file_format", "record_format")
        FILE_PATTERN_FIELD_NUMBER: _ClassVar[int]
        FILE_FORMAT_FIELD_NUMBER: _ClassVar[int]
        RECORD_FORMAT_FIELD_NUMBER: _ClassVar[int]
        file_pattern: str
        file_format: str
        record_format: str
        def __init__(self, file_pattern: _Optional[str] = ..., file_format: _Optional[str] = ..., record_format: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    CREATOR_FIELD_NUMBER: _ClassVar[int]
    FILE_FORMAT_FIELD_NUMBER: _ClassVar[int]
    RECORD_FORMAT_FIELD_NUMBER: _ClassVar[int]
    MULTI_FILE_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    name: str
    creator: str
    file_format: _containers.RepeatedScalarFieldContainer[str]
    record_format: _containers.RepeatedScalarFieldContainer[str]
    multi_file: bool
    part: _containers.RepeatedCompositeFieldContainer[TaskInput.Part]
    def __init__(self, name: _Optional[str] = ..., creator: _Optional[str] = ..., file_format: _Optional[_Iterable[str]] = ..., record_format: _Optional[_Iterable[str]] = ..., multi_file: bool = ..., part: _Optional[_Iterable[_Union[TaskInput.Part, _Mapping]]] = ...) -> None: ...

class TaskOutput(_message.Message):
    __slots__ = ("name", "file_format", "record_format", "shards", "file_base", "file_extension")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FILE_FORMAT_FIELD_NUMBER: _ClassVar[int]
    RECORD_FORMAT_FIELD_NUMBER: _ClassVar[int]
    SHARDS_FIELD_NUMBER: _ClassVar[int]
    FILE_BASE_FIELD_NUMBER: _ClassVar[int]
    FILE_EXTENSION_FIELD_NUMBER: _ClassVar[int]
    name: str
    file_format: str
    record_format: str
    shards: int
    file_base: str
    file_extension: str
    def __init__(self, name: _Optional[str] = ..., file_format: _Optional[str] = ..., record_format: _Optional[str] = ..., shards: _Optional[int] = ..., file_base: _Optional[str] = ..., file_extension: _Optional[str] = ...) -> None: ...
