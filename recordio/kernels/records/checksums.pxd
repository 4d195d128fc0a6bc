cimport cython
from libc.stdint cimport uint8_t, uint32_t
from posix.dlfcn cimport RTLD_LAZY, dlopen, dlsym

from ..base.memory cimport bytes_of

ctypedef uint32_t (*crc_function)(const uint8_t* data, int size, uint32_t crc) noexcept nogil
cdef crc_function update
cdef size_t STEP
cdef uint32_t ALL_BITS

@cython.locals(path=bytes, name=bytes)
cdef int _find_function() except -1
@cython.locals(step=size_t)
cdef uint32_t extend(uint32_t crc, const uint8_t* data, size_t size) noexcept nogil
@cython.locals(data='const uint8_t*', size=size_t, crc=uint32_t)
cpdef uint32_t crc32c(object buffer, uint32_t previous=*) except? 0
