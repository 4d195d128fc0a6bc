cimport cython
from libc.setjmp cimport sigjmp_buf, siglongjmp, sigsetjmp
from libc.signal cimport SIG_DFL, SIGBUS, raise_, signal
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset
from posix.signal cimport SA_NODEFER, SA_SIGINFO, sigaction, sigaction_t, siginfo_t

cdef extern from "pythread.h" nogil:
    ctypedef unsigned long volatile_thread "volatile unsigned long"
    unsigned long PyThread_get_thread_ident()

cdef sigjmp_buf escape
cdef sigaction_t previous
cdef volatile_thread copier
cdef bint is_installed, has_passed_on

cdef bint copy_guarded(uint8_t* frame, uint8_t* payload, const uint8_t* record, size_t payload_size) noexcept
@cython.locals(action=sigaction_t, found=sigaction_t)
cdef void _install() noexcept
cdef void _on_bus_error(int number, siginfo_t* details, void* context) noexcept nogil
