cimport cython
from libc.stdint cimport int64_t, uint8_t

from ..base.memory cimport Buffer, bytes_of, fail, int64s_of
from ..records.framing cimport FRAMING, HEADER, begin_record, end_record, payload_end

@cython.locals(data='const uint8_t*', bounds='int64_t*', size=Py_ssize_t, count=Py_ssize_t, out=Buffer,
               index=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, at=Py_ssize_t)
cpdef bytes frame_spans(object text, object spans)
@cython.locals(data='const uint8_t*', size=Py_ssize_t, out=Buffer, at=Py_ssize_t, end=Py_ssize_t)
cpdef bytes join_lines(object records)
