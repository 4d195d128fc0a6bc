"""`device=` on the CPU, and on a GPU if there is one."""

import pytest
import torch

import recordio.torch
from recordio import Feature, FormatError, Vocabulary
from support.training import example, write

FEATURES = {"ids": Feature(int, [None]), "score": float, "name": str}


@pytest.fixture(params=["cpu", *["cuda"] * torch.cuda.is_available()])
def device(request):
    return request.param


@pytest.fixture
def path(tmp_path):
    rows = [
        example(ids=[n] * (1 + n % 5), score=[n / 2], name=[b"x" if n == 190 else b"a"]) for n in range(200)
    ]
    return write(tmp_path / "data", rows)


def test_the_batches_and_the_state_are_those_without_a_device(path, device):
    plain, ahead = (recordio.torch.Loader(path, FEATURES, 3, device=place) for place in (None, device))
    for _ in range(2):
        for expected, batch in zip(plain, ahead, strict=True):
            assert plain.state_dict() == ahead.state_dict()
            assert batch.pop("name").tolist() == expected.pop("name").tolist()
            assert {tensor.device.type for tensor in batch.values()} == {device}
            torch.testing.assert_close(batch, expected, rtol=0, atol=0, check_device=False)


def test_each_tensor_is_the_loops_own(path, device):
    batch = next(iter(recordio.torch.Loader(path, FEATURES, 3, device=device)))
    assert batch["index"].untyped_storage().nbytes() == 3 * 8
    loss = torch.nn.Embedding(200, 2, device=device)(batch["ids"]).sum()
    batch["index"].zero_()
    loss.backward()  # which fails if that has touched what it saved


def test_tensors_go_to_the_device_that_is_named(path):
    assert next(iter(recordio.torch.Loader(path, FEATURES, device="meta")))["ids"].is_meta


def test_an_error_comes_after_the_good_batches(path, device):
    features, seen = {"name": Vocabulary(["a"], closed=True)}, []
    with pytest.raises(FormatError, match="record 190"):
        seen.extend(recordio.torch.Loader(path, features, 10, shuffle=False, device=device))
    assert len(seen) == 19
