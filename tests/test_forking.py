import os
import signal
import subprocess
import sys
import threading

import pytest

from recordio.forking import cached_property

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")


def test_a_child_computes_a_property_that_a_thread_of_its_parent_was_computing():
    started, may_end = threading.Event(), threading.Event()

    class Slow:
        @cached_property
        def value(self):
            if threading.current_thread() is not threading.main_thread():
                started.set()
                may_end.wait()
            return 7

    slow = Slow()
    thread = threading.Thread(target=lambda: slow.value)
    thread.start()
    started.wait()
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        os._exit(slow.value)
    may_end.set()
    thread.join()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


DURING_AN_IMPORT = """
import os, signal, sys, threading, time
import recordio

started = threading.Event()

class SlowFinder:
    def find_spec(self, name, path, target=None):
        if name == "recordio.records" and not started.is_set():
            started.set()
            return Spec(name, self, is_package=True)
    def create_module(self, spec):
        time.sleep(0.3)
    def exec_module(self, module):
        module.RecordReader = 7

Spec = type(recordio.__spec__)
sys.meta_path.insert(0, SlowFinder())
threading.Thread(target=lambda: recordio.RecordReader).start()
started.wait()
if (child := os.fork()) == 0:
    signal.alarm(20)
    os._exit(recordio.RecordReader)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


def test_a_child_gets_a_name_that_a_thread_of_its_parent_was_importing():
    assert subprocess.run([sys.executable, "-W", "ignore", "-c", DURING_AN_IMPORT]).returncode == 7
