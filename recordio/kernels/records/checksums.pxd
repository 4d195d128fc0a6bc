cimport cython
from libc.stdint cimport uint8_t, uint32_t
from posix.dlfcn cimport RTLD_LAZY, dlopen, dlsym

from ..base.memory cimport bytes_of

ctypedef uint32_t (*extend_function)(uint32_t crc, const uint8_t* data, size_t size) noexcept nogil
cdef extend_function c_extend

@cython.locals(path=bytes, handle='void*', address='void*')
cdef int _find_c_function() except -1
cdef uint32_t extend(uint32_t crc, const uint8_t* data, size_t size) noexcept nogil
@cython.locals(data='const uint8_t*', size=size_t, crc=uint32_t)
cpdef uint32_t crc32c(object buffer, uint32_t previous=*) except? 0
