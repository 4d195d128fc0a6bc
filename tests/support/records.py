"""Record files made without recordio, and ways to see what a reader delivers."""

import io
import struct

import crcmod.predefined

import recordio

crc32c = crcmod.predefined.mkCrcFun("crc-32c")


def masked(data):
    crc = crc32c(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def header(length):
    return struct.pack("<Q", length) + masked(struct.pack("<Q", length))


def frame(*payloads):
    return b"".join(header(len(payload)) + payload + masked(payload) for payload in payloads)


def delivered(data, **options):
    """The payloads that come out, and the error that ends them, if any."""
    payloads = []
    try:
        for payload in recordio.RecordReader(io.BytesIO(data), **options):
            payloads.append(payload)
    except recordio.RecordioError as error:
        return payloads, error
    return payloads, None


def salvaged(data, **options):
    """The payloads that come out when losses are skipped, and the losses."""
    losses = []
    return list(recordio.RecordReader(io.BytesIO(data), on_error=losses.append, **options)), losses


def converted(data, **options):
    out = io.BytesIO()
    recordio.convert(io.BytesIO(data), out, **options)
    return out.getvalue()
