"""What the tests share."""

import io
import itertools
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


class Reads(io.RawIOBase):
    """A stream that cannot seek, whose reads have the given sizes in turn."""

    def __init__(self, data, sizes):
        self.data, self.sizes = io.BytesIO(data), itertools.cycle(sizes)

    def readable(self):
        return True

    def readinto(self, room):
        return self.data.readinto(memoryview(room)[: next(self.sizes)])


class Trickle(Reads):
    """A stream that cannot seek, and gives at most `step` bytes a read."""

    def __init__(self, data, step=1):
        super().__init__(data, [step])


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        new = chance.choice(
            [b"", b"\t", b"\n", b"\n\n", b"\r\n", b" ", b"#", b"\xff", b"9", b'"', b"{", b"\\"]
        )
        data[at : at + chance.choice([0, 1, 5])] = new
    return bytes(data)
