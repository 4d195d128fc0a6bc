"""A descriptor set as protoc would write it, of a message with every kind of field."""

import io

from google.protobuf import descriptor_pb2, text_format

from recordio.documents import load_message

SCALARS = [
    *("double", "float", "int64", "uint64", "int32", "fixed64", "fixed32", "bool"),
    *("string", "bytes", "uint32", "sfixed32", "sfixed64", "sint32", "sint64"),
]
_FIELDS = "".join(
    f'field {{ name: "one_{kind}" number: {number} type: TYPE_{kind.upper()} label: LABEL_OPTIONAL }}'
    f'field {{ name: "many_{kind}" number: {20 + number} type: TYPE_{kind.upper()} label: LABEL_REPEATED }}'
    for number, kind in enumerate(SCALARS, 1)
)
_FILES = f"""
file {{
  name: "read.proto" package: "lab" syntax: "proto3" dependency: "strand.proto"
  message_type {{
    name: "Read" {_FIELDS}
    field {{ name: "strand" number: 40 type: TYPE_ENUM type_name: ".lab.Strand" label: LABEL_OPTIONAL }}
    field {{ name: "mate" number: 41 type: TYPE_MESSAGE type_name: ".lab.Read" label: LABEL_OPTIONAL }}
    field {{ name: "notes" number: 42 type: TYPE_MESSAGE type_name: ".lab.Read.NotesEntry" label: LABEL_REPEATED }}
    nested_type {{
      name: "NotesEntry" options {{ map_entry: true }}
      field {{ name: "key" number: 1 type: TYPE_SINT32 label: LABEL_OPTIONAL }}
      field {{ name: "value" number: 2 type: TYPE_STRING label: LABEL_OPTIONAL }}
    }}
  }}
}}
file {{
  name: "strand.proto" package: "lab" syntax: "proto3"
  enum_type {{ name: "Strand" value {{ name: "NONE" number: 0 }} value {{ name: "MINUS" number: -1 }} }}
}}
"""
FILES = text_format.Parse(_FILES, descriptor_pb2.FileDescriptorSet())
Read = load_message("lab.Read", io.BytesIO(FILES.SerializeToString()))
