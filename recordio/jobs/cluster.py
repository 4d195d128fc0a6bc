"""Converting on an executor: each task reads its own share of the inputs, and writes its own shard.

Shards wait in a hidden folder until all are there. Each is named after all that decides its bytes, and has a
receipt beside it, so a task that runs again, in this job or a later one, finds its work done.
"""

from __future__ import annotations

import hashlib
import inspect
import json
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import call
from typing import Any

from .. import __version__, errors
from ..documents.registry import RECORDS, is_records, local_formats, plug_in_formats
from ..documents.target import format_of_name
from ..errors import RecordioError, UsageError, warn
from ..records.output import renew_sidecar
from ..storage import Place, name_of, refuse_overlap
from ..storage.filesystem import storage_of
from ..storage.shards import MAX_SHARDS, ShardSet, existing_shards
from ..storage.sources import is_file
from ..streams import Output, open_input
from ..streams.compression import choose_codec
from ..streams.sharded_output import has_sidecar, publish_shards, refuse_to_replace, shards_to_write
from .convert import Converted, convert_inputs
from .destination import WriteSettings
from .inputs import Inputs
from .plan import Reading, Run, absolute, input_files, plan_shares
from .sections import Section, SectionInputs


def convert_on(executor: Any, inputs: Inputs, place: Place, writing: WriteSettings) -> Converted:
    """`executor` is a `concurrent.futures.Executor` or a `dask.distributed.Client`."""
    if not hasattr(executor, "map"):
        raise UsageError(
            f"executor is {executor!r}; give a dask.distributed.Client, or a concurrent.futures one"
        )
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)  # files may have changed since the same call was made
    return convert_with(partial(executor.map, call), inputs, place, writing)


def convert_with(run: Run, inputs: Inputs, place: Place, writing: WriteSettings) -> Converted:
    shards = record_shards(place, writing)
    old = existing_shards(shards)
    refuse_overlap(inputs.all_read, old)
    refuse_to_replace(old, writing.overwrite)
    files = input_files(inputs.places)
    total = sum(file.size for file in files)
    count = shards.size or min(max(round(total / (writing.shard_size or 1)), 1), MAX_SHARDS)
    reading = Reading(inputs.settings)
    shares = plan_shares(files, count, reading, run)
    if total and len(files) < count and not all(shares):
        warn(
            f"{shares.count([])} of {count} shards stay empty, as the input cannot be cut into that many parts"
        )

    folder = staging_folder(shards)
    storage_of(folder).make_folder(folder, exist_ok=True)
    versions = {file.place: file.version for file in files}
    common = repr((__version__, _format_versions(inputs), _settings_version(reading), writing.compression))
    staged = [
        f"{folder}/{number}-{_digest(common, share, [versions[one.place] for one in share])}{shards.extension}"
        for number, share in enumerate(shares)
    ]
    tasks = [
        partial(convert_share, share, reading, path, writing.compression)
        for share, path in zip(shares, staged, strict=True)
    ]
    records = 0
    from_formats: dict[str, None] = {}
    for number, receipt in enumerate(run(tasks)):
        for fault in receipt["faults"]:
            inputs.on_error(_error_of(fault))
        records += receipt["records"]
        from_formats |= dict.fromkeys(receipt["formats"])
        inputs.finished = total * (number + 1) // count
    for before, after in zip(files, input_files(inputs.places), strict=True):
        if before != after:
            raise RecordioError("the file changed during the conversion; run it again", name_of(before.place))
    publish_with(run, staged, shards, writing.overwrite)
    storage_of(folder).remove_folder(folder)
    return Converted(records, inputs.skipped, list(from_formats), RECORDS)


def publish_with(run: Run, staged: Sequence[str], shards: ShardSet, overwrite: bool) -> None:
    """If the old set had indexes, the workers write the new one's."""
    was_indexed = has_sidecar(existing_shards(shards))
    paths = publish_shards(staged, shards, overwrite)
    if was_indexed:
        list(run([partial(renew_sidecar, path) for path in paths]))


def record_shards(place: Place, writing: WriteSettings) -> ShardSet:
    shards = shards_to_write(place, writing.shard_size)
    if shards is None or not is_records(writing.format or format_of_name(name_of(place)) or RECORDS):
        raise UsageError("workers write shards of records; give an output such as train@64.tfrecord")
    choose_codec(writing.compression, "")  # a wrong name raises now, not in each worker
    return shards._replace(stem=absolute(shards.stem))


def staging_folder(shards: ShardSet) -> str:
    folder, name = os.path.split(shards.stem)
    return f"{folder}/.{name}{shards.extension}.partial"


def convert_share(share: Sequence[Section], reading: Reading, path: str, compression: str | None) -> Any:
    """The task. Returns its receipt."""
    receipt_path = f"{path}.json"
    if storage_of(path).exists(receipt_path) and storage_of(path).exists(path):
        with open_input(receipt_path) as stored:
            return json.loads(stored.read(1 << 40))
    faults: list[RecordioError] = []
    settings = reading.settings
    if settings.on_error != "raise":
        settings = settings._replace(on_error=faults.append)
    result = convert_inputs(SectionInputs(share, settings), path, WriteSettings(RECORDS, {}, compression))
    receipt = {"records": result.records, "formats": result.from_formats, "faults": [*map(_facts_of, faults)]}
    with Output(receipt_path) as output:
        output.write(json.dumps(receipt).encode())
    return receipt


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode(errors="backslashreplace")).hexdigest()[:32]


def _settings_version(reading: Reading) -> object:
    """An option may name a file. An object that is known only by its address may have changed."""
    if " at 0x" in repr(reading):
        return os.urandom(16)
    values = reading.settings.options.values()
    return reading, input_files(one for one in values if isinstance(one, str | os.PathLike) and is_file(one))


def _format_versions(inputs: Inputs) -> list[object]:
    """Changes when a format's code does, so that no shard from before a fix is kept."""
    choice = inputs.settings.format
    given = (
        [] if choice is None or isinstance(choice, str) else [choice if callable(choice) else type(choice)]
    )
    return [*_sources_of(chain(given, local_formats(), plug_in_formats()))]


def _sources_of(classes: Iterator[Callable[..., Any]]) -> Iterator[object]:
    for format_class in classes:
        try:
            with open(inspect.getfile(format_class), "rb") as file:
                yield hashlib.sha256(file.read()).digest()
        except (OSError, TypeError):  # typed at a prompt, so nothing says whether it has changed
            yield os.urandom(16)


def _facts_of(error: RecordioError) -> dict[str, Any]:
    kind = next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
    place = {name: getattr(error, name) for name in ("cause", "path", "line", "record", "offset")}
    return {"kind": kind, "place": place, "lost": error.lost and [error.lost.start, error.lost.stop]}


def _error_of(facts: dict[str, Any]) -> RecordioError:
    kinds = {kind.__name__: kind for kind in RecordioError.__subclasses__()}
    error = kinds.get(facts["kind"], RecordioError)(**facts["place"])
    error.lost = range(*facts["lost"]) if facts["lost"] else None
    return error
