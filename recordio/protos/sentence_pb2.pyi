from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Sentence(_message.Message):
    __slots__ = ("docid", "text", "token", "comment", "multiword_token", "empty_node", "explicit_roots", "derived_docid", "boundary_before", "boundary_after")
    DOCID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    COMMENT_FIELD_NUMBER: _ClassVar[int]
    MULTIWORD_TOKEN_FIELD_NUMBER: _ClassVar[int]
    EMPTY_NODE_FIELD_NUMBER: _ClassVar[int]
    EXPLICIT_ROOTS_FIELD_NUMBER: _ClassVar[int]
    DERIVED_DOCID_FIELD_NUMBER: _ClassVar[int]
    BOUNDARY_BEFORE_FIELD_NUMBER: _ClassVar[int]
    BOUNDARY_AFTER_FIELD_NUMBER: _ClassVar[int]
    docid: str
    text: str
    token: _containers.RepeatedCompositeFieldContainer[Token]
    comment: _containers.RepeatedScalarFieldContainer[str]
    multiword_token: _containers.RepeatedCompositeFieldContainer[MultiwordToken]
    empty_node: _containers.RepeatedCompositeFieldContainer[EmptyNode]
    explicit_roots: bool
    derived_docid: str
    boundary_before: _containers.RepeatedScalarFieldContainer[str]
    boundary_after: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, docid: _Optional[str] = ..., text: _Optional[str] = ..., token: _Optional[_Iterable[_Union[Token, _Mapping]]] = ..., comment: _Optional[_Iterable[str]] = ..., multiword_token: _Optional[_Iterable[_Union[MultiwordToken, _Mapping]]] = ..., empty_node: _Optional[_Iterable[_Union[EmptyNode, _Mapping]]] = ..., explicit_roots: bool = ..., derived_docid: _Optional[str] = ..., boundary_before: _Optional[_Iterable[str]] = ..., boundary_after: _Optional[_Iterable[str]] = ...) -> None: ...

class Token(_message.Message):
    __slots__ = ("word", "start", "end", "head", "tag", "category", "label", "break_level", "lemma", "feats", "deps", "misc", "ner", "chunk", "columns", "argument", "morphology")
    class BreakLevel(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        NO_BREAK: _ClassVar[Token.BreakLevel]
        SPACE_BREAK: _ClassVar[Token.BreakLevel]
        LINE_BREAK: _ClassVar[Token.BreakLevel]
        SENTENCE_BREAK: _ClassVar[Token.BreakLevel]
    NO_BREAK: Token.BreakLevel
    SPACE_BREAK: Token.BreakLevel
    LINE_BREAK: Token.BreakLevel
    SENTENCE_BREAK: Token.BreakLevel
    class ColumnsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    WORD_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    BREAK_LEVEL_FIELD_NUMBER: _ClassVar[int]
    LEMMA_FIELD_NUMBER: _ClassVar[int]
    FEATS_FIELD_NUMBER: _ClassVar[int]
    DEPS_FIELD_NUMBER: _ClassVar[int]
    MISC_FIELD_NUMBER: _ClassVar[int]
    NER_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ARGUMENT_FIELD_NUMBER: _ClassVar[int]
    MORPHOLOGY_FIELD_NUMBER: _ClassVar[int]
    word: str
    start: int
    end: int
    head: int
    tag: str
    category: str
    label: str
    break_level: Token.BreakLevel
    lemma: str
    feats: str
    deps: str
    misc: str
    ner: str
    chunk: str
    columns: _containers.ScalarMap[str, str]
    argument: _containers.RepeatedScalarFieldContainer[str]
    morphology: TokenMorphology
    def __init__(self, word: _Optional[str] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., head: _Optional[int] = ..., tag: _Optional[str] = ..., category: _Optional[str] = ..., label: _Optional[str] = ..., break_level: _Optional[_Union[Token.BreakLevel, str]] = ..., lemma: _Optional[str] = ..., feats: _Optional[str] = ..., deps: _Optional[str] = ..., misc: _Optional[str] = ..., ner: _Optional[str] = ..., chunk: _Optional[str] = ..., columns: _Optional[_Mapping[str, str]] = ..., argument: _Optional[_Iterable[str]] = ..., morphology: _Optional[_Union[TokenMorphology, _Mapping]] = ...) -> None: ...

class MultiwordToken(_message.Message):
    __slots__ = ("first", "last", "token")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    first: int
    last: int
    token: Token
    def __init__(self, first: _Optional[int] = ..., last: _Optional[int] = ..., token: _Optional[_Union[Token, _Mapping]] = ...) -> None: ...

class EmptyNode(_message.Message):
    __slots__ = ("after", "token")
    AFTER_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    after: int
    token: Token
    def __init__(self, after: _Optional[int] = ..., token: _Optional[_Union[Token, _Mapping]] = ...) -> None: ...

class TokenMorphology(_message.Message):
    __slots__ = ("attribute",)
    class Attribute(_message.Message):
        __slots__ = ("name", "value")
        NAME_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        name: str
        value: str
        def __init__(self, name: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ATTRIBUTE_FIELD_NUMBER: _ClassVar[int]
    attribute: _containers.RepeatedCompositeFieldContainer[TokenMorphology.Attribute]
    def __init__(self, attribute: _Optional[_Iterable[_Union[TokenMorphology.Attribute, _Mapping]]] = ...) -> None: ...
