"""What the tests share."""

import io
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TESTDATA = ROOT / "testdata"
RECORDIO = [sys.executable, "-m", "recordio"]


def run(*arguments, stdin=b"", status=0, **options):
    """Run the command as a user would, and check its exit status and that it shows no traceback."""
    result = subprocess.run([*RECORDIO, *map(str, arguments)], input=stdin, capture_output=True, **options)
    result.message = result.stderr.decode()
    assert result.returncode == status, result.message
    assert "Traceback" not in result.message
    return result


class Trickle(io.RawIOBase):
    """A stream that cannot seek, and gives at most `step` bytes a read."""

    def __init__(self, data, step=1):
        self.data = io.BytesIO(data)
        self.step = step

    def readable(self):
        return True

    def readinto(self, room):
        return self.data.readinto(memoryview(room)[: self.step])
