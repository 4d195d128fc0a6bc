cimport cython
from libc.stdint cimport int64_t, uint8_t

from ..base.memory cimport Buffer, bytes_of, int64s_of
from ..records.framing cimport FRAMING, HEADER, begin_record, end_record, payload_end
from ..records.gather cimport range_count, total_size
from ..records.wire cimport Fields
from .index_entries cimport opens_document
from .wire_tags cimport BEFORE_TAG, COMMENT_TAG

@cython.locals(data='const uint8_t*', places='int64_t*', count=Py_ssize_t, fields=Fields, index=Py_ssize_t,
               at=Py_ssize_t)
cpdef list headers_of(object records, object starts)
cdef bytes _header_in(Fields fields, const uint8_t* data, Py_ssize_t start, Py_ssize_t end)
@cython.locals(data='const uint8_t*', count=Py_ssize_t, first='int64_t*', last='int64_t*', chosen='int64_t*',
               out=Buffer, index=Py_ssize_t, header=bytes, at=Py_ssize_t)
cpdef bytes copy_with_headers(object records, object starts, object ends, object choices, list headers)
