"""A real Dask scheduler and worker processes on 127.0.0.1, started by the commands in docs/scaling.md."""

import contextlib
import json
import subprocess
import sys
import time

from distributed import Client

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextlib.contextmanager
def cluster(folder, workers=2):
    """Yields a client, and the workers' processes."""
    address_file = folder / "scheduler.json"
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOCAL]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", address_file)
        while not address_file.exists() or not address_file.read_text().endswith("}"):
            assert processes[0].poll() is None
            time.sleep(0.05)
        address = json.loads(address_file.read_text())["address"]
        for _ in range(workers):
            start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        with Client(address) as client:
            if workers:
                client.wait_for_workers(workers, timeout=120)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()
