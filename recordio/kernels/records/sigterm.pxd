cimport cython
from libc.signal cimport SIG_DFL, SIGTERM, raise_, signal
from posix.signal cimport sigaction, sigaction_t
from posix.unistd cimport write

cdef extern from *:
    ctypedef size_t volatile_size "volatile size_t"

cdef bytes _message
cdef const char* text
cdef volatile_size size

@cython.locals(found=sigaction_t)
cpdef void say_on_sigterm(bytes message)
cdef void _on_sigterm(int number) noexcept nogil
