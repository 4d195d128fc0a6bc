"""Packed batches under a real model, beside transformers' own collator, and on two processes."""

import json
import runpy

import pytest
import torch
import torch.distributed
import transformers

import recordio
import recordio.torch
from support import ROOT
from support.packing import IDS, documents, rows_of, web_lengths
from support.ranks import run_ranks
from support.training import example, write

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FEATURES = IDS | {"labels": recordio.Feature(int, source="input_ids")}
TEXTS = [
    "The ferry leaves at nine, and the harbour is quiet after that.",
    "Two and two make four.",
    "def add(a, b):\n    return a + b",
    "It rained.",
    "Paris is the capital of France, and Rome that of Italy.",
]


@pytest.fixture(scope="module")
def model():
    return transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).eval()


@pytest.fixture(scope="module")
def ids():
    return transformers.AutoTokenizer.from_pretrained(MODEL)(TEXTS)["input_ids"]


@pytest.fixture
def batch(ids, tmp_path):
    path = write(tmp_path / "data", [example(input_ids=one) for one in ids])
    (batch,) = recordio.torch.Loader(path, FEATURES, pack=32)
    assert batch["index"].shape[1] > 1
    assert (batch["segment_ids"] == 0).any()
    return batch


@torch.no_grad()
def test_the_loss_on_a_packed_batch_is_that_on_its_documents(model, ids, batch):
    rows = [torch.tensor([one]) for one in ids]
    total = sum(float(model(row, labels=row).loss) * (row.numel() - 1) for row in rows)
    expected = pytest.approx(total / sum(row.numel() - 1 for row in rows), rel=1e-4)
    inputs = {name: batch[name] for name in ("input_ids", "labels", "position_ids")}
    assert float(model(**inputs, use_cache=False).loss) == expected
    assert float(model(**recordio.flatten(batch), use_cache=False).loss) == expected
    assert float(model(batch["input_ids"], labels=batch["labels"]).loss) != expected


def test_flatten_gives_what_the_flattening_collator_does(ids, batch):
    collate = transformers.DataCollatorWithFlattening(return_flash_attn_kwargs=True, return_seq_idx=True)
    expected = collate([{"input_ids": ids[number]} for number in batch["index"].flatten() if number >= 0])
    flattened = recordio.flatten(batch)
    assert flattened.keys() == expected.keys()
    for name, value in expected.items():
        assert type(flattened[name]) is type(value)
        torch.testing.assert_close(flattened[name], value)


def test_a_row_of_padding_teaches_nothing(ids, tmp_path):
    path = write(tmp_path / "data", [example(input_ids=[1, 2, 3])])
    (batch,) = recordio.torch.Loader(path, FEATURES, 1, pack=8, rank=1, world_size=2)
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=4, n_embd=4, n_layer=1, n_head=1))
    for inputs in ({name: batch[name] for name in FEATURES}, recordio.flatten(batch)):
        model(**inputs).loss.backward()
        assert not any(parameter.grad.any() for parameter in model.parameters())


def test_workers_and_threads_give_the_same_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("recordio.training.packer.TASK_TOKENS", 500)
    data = documents(tmp_path / "data", (web_lengths(60) // 30).tolist())
    mix = recordio.Mix({"a": data, "b": data[:9]}, temperature=2)
    expected = rows_of(recordio.Loader(mix, IDS, 2, pack=64))
    for options in ({"num_workers": 2}, {"jobs": 2}, {"device": "cpu"}):
        assert rows_of(recordio.torch.Loader(mix, IDS, 2, pack=64, **options)) == expected


def make_loaders(folder, batch_size):
    data = recordio.Dataset(f"{folder}/data")
    sources = data, recordio.Mix({"a": data[:30], "b": data[:7]}, by="tokens")
    return [recordio.torch.Loader(source, IDS, batch_size, pack=64) for source in sources]


def job(folder):
    """Each Loader's rows and state after three steps, and the tokens of all ranks in a whole epoch."""
    torch.distributed.init_process_group("gloo")
    results = []
    for loader in make_loaders(folder, 1):
        rows, total = [], 0
        for step, batch in enumerate(loader, 1):
            tokens = (batch["segment_ids"] > 0).sum()
            torch.distributed.all_reduce(tokens)  # this fails if the other rank has fewer batches
            total += int(tokens)
            if step <= 3:
                rows, state = rows + rows_of([batch]), loader.state_dict()
        results.append({"rows": rows, "state": state, "total": total})
    torch.distributed.destroy_process_group()
    return results


def test_two_processes_share_the_rows_and_one_goes_on_from_them(tmp_path):
    lengths = (web_lengths(41) // 30).tolist()
    documents(tmp_path / "data", lengths)
    ranks = run_ranks(job, 2, tmp_path)
    loaders = zip(make_loaders(tmp_path, 3), make_loaders(tmp_path, 3), *ranks, strict=True)
    for resumed, whole, first, second in loaders:
        assert first["state"] == second["state"]
        resumed.load_state_dict(first["state"])
        before = [tuple(map(tuple, row)) for row in first["rows"] + second["rows"]]
        assert sorted(before + rows_of(resumed)) == sorted(rows_of(whole))
    assert ranks[0][0]["total"] == sum(lengths)


def test_the_example_resumes_where_it_stopped(tmp_path, monkeypatch, capsys):
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS * 4))

    def train(folder, steps):
        arguments = [tmp_path / "texts.jsonl", tmp_path / folder, "--steps", steps, "--width", 8]
        monkeypatch.setattr("sys.argv", ["lm.py", *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples/lm.py"))
        return capsys.readouterr().out.splitlines()

    whole = train("whole", 5)
    assert len(whole) == 5
    assert train("parts", 3) + train("parts", 5) == whole
