"""Runs a test module's function on the ranks of a job, as torchrun would, on this machine's loopback."""

import json
import os
import socket
import subprocess
import sys

from . import ROOT

CALL = """
import json, runpy, sys
path, name, result, arguments = sys.argv[1:]
value = runpy.run_path(path)[name](*json.loads(arguments))
with open(result, "w") as file:
    json.dump(value, file)
"""


def run_ranks(function, world_size, folder, *arguments):
    """What `function(str(folder), *arguments)` returns in each of `world_size` new processes."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    shared = os.environ | {
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "OMP_NUM_THREADS": "1",
        "PYTHONPATH": os.pathsep.join([str(ROOT / "tests"), *filter(None, [os.environ.get("PYTHONPATH")])]),
    }
    results = [folder / f"result-{rank}.json" for rank in range(world_size)]
    processes = []
    for rank, result in enumerate(results):
        place = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": world_size, "LOCAL_WORLD_SIZE": world_size}
        place |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
        environment = shared | {name: str(value) for name, value in place.items() if world_size > 1}
        call = [
            function.__code__.co_filename,
            function.__name__,
            result,
            json.dumps([str(folder), *arguments]),
        ]
        processes.append(subprocess.Popen([sys.executable, "-c", CALL, *call], env=environment, cwd=folder))
    try:
        assert [process.wait() for process in processes] == [0] * world_size
    finally:
        for process in processes:
            process.kill()
    return [json.loads(result.read_text()) for result in results]
