"""A packed batch in the form that FlashAttention and other kernels for one long row take."""

from typing import Any

import numpy as np

from ..errors import UsageError


def flatten(batch: dict[str, Any]) -> dict[str, Any]:
    """A packed batch as one row with no padding, in the form of transformers' `DataCollatorWithFlattening`.

    It has the features, `position_ids`, `seq_idx`, `cu_seq_lens_q`, `cu_seq_lens_k`, `max_length_q` and
    `max_length_k`, as arrays or as tensors.
    """
    if "segment_ids" not in batch:
        raise UsageError("flatten takes a batch of a Loader with pack=")
    kept = batch["segment_ids"] > 0
    if not kept.any():  # the filler of a rank that has run out: a model needs a token
        kept[0, 0] = True
    flat = {name: batch[name][kept][None] for name in batch if name not in ("index", "source", "segment_ids")}
    positions = flat["position_ids"]
    is_tensor = not isinstance(positions, np.ndarray)
    opens = (positions.cpu().numpy() if is_tensor else positions) == 0
    bounds = np.append(np.flatnonzero(opens), opens.size).astype(np.int32)
    longest = int(np.diff(bounds).max())
    numbers = {"seq_idx": opens.cumsum(1, np.int32) - 1, "cu_seq_lens_q": bounds, "cu_seq_lens_k": bounds}
    if is_tensor:
        numbers = {name: positions.new_tensor(array).int() for name, array in numbers.items()}
    return flat | numbers | {"max_length_q": longest, "max_length_k": longest}
