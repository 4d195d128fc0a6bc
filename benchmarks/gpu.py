"""`python -m benchmarks.gpu` times training on a GPU, fed by `recordio.torch.Loader` in several ways.

Each figure is the speed of an epoch as a share of that with all batches already on the device: the best of three,
taken in turns. The sentences are made up, with a treebank's lengths and a Zipf law for the words, so that no data
is needed. A first epoch has a new Loader, and a later one has a Loader that has made a pass before.
"""

import sys
import tempfile
import time
from functools import partial

import numpy as np
import torch

import recordio
import recordio.torch

SENTENCES, BATCH_SIZE, WORDS, TAGS = 100_000, 256, 30_000, 17
MODELS = {"linear": (0, 128), "2 layers": (2, 256), "6 layers": (6, 512)}


def write_sentences(path, count):
    draw = np.random.default_rng(0)
    with recordio.ProtoRecordWriter(path) as out:
        for length in np.clip(draw.lognormal(2.7, 0.6, count), 1, 80).astype(int):
            words = (draw.zipf(1.2, length) % WORDS).tolist()
            tokens = [
                {
                    "word": f"w{word}",
                    "lemma": f"l{word}",
                    "category": f"T{word % TAGS}",
                    "feats": "Number=Sing",
                }
                for word in words
            ]
            out.write(recordio.Sentence(token=tokens))


def trainer(layers, width, device):
    blocks = (torch.nn.TransformerEncoderLayer(width, 8, 4 * width, batch_first=True) for _ in range(layers))
    model = torch.nn.Sequential(torch.nn.Embedding(WORDS + 2, width), *blocks, torch.nn.Linear(width, TAGS))
    optimizer = torch.optim.AdamW(model.to(device).parameters(), fused=True)

    def seconds(batches):
        start = time.perf_counter()
        for batch in batches():
            words, tags = (batch[key].to(device, non_blocking=True) for key in ("word", "category"))
            with torch.autocast(device, torch.bfloat16):
                loss = torch.nn.functional.cross_entropy(model(words).flatten(0, 1), tags.flatten())
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        loss.item()  # waits for the device
        return time.perf_counter() - start

    return seconds


def main(device="cuda", count=SENTENCES):
    with tempfile.TemporaryDirectory() as folder:
        write_sentences(path := f"{folder}/sentences.tfrecord", int(count))
        data = recordio.Dataset(path, cache=folder)
        features = {
            field: recordio.Vocabulary.build(data, field, closed=field != "word")
            for field in ("word", "category")
        }
        loader = partial(recordio.torch.Loader, data, features, BATCH_SIZE)

        def later(**options):
            used = loader(**options)
            list(used)
            return lambda: used.set_epoch(0) or used

        ready = list(loader(device=device))
        for on_device, on_host in zip(ready, loader(), strict=True):
            assert all(torch.equal(on_device[key].cpu(), on_host[key]) for key in on_host)
        feeds = {
            "already on the device": lambda: ready,
            "nothing kept": partial(loader, cache_bytes=0),
            "num_workers=4": partial(loader, num_workers=4),
            "first epoch": loader,
            "later epochs": later(),
            "device=, nothing kept": partial(loader, device=device, cache_bytes=0),
            "device=, nothing kept, jobs=4": partial(loader, device=device, cache_bytes=0, jobs=4),
            "device=, first epoch": partial(loader, device=device),
            "device=, later epochs": later(device=device),
        }
        print(
            torch.cuda.get_device_name() if device == "cuda" else device,
            f"{len(ready)} batches of {BATCH_SIZE}",
        )
        for name, size in MODELS.items():
            seconds = trainer(*size, device)
            times = np.min([[seconds(feed) for feed in feeds.values()] for _ in range(3)], axis=0)
            print(f"\n{name}: {1000 * times[0] / len(ready):.2f} ms a step")
            for feed, spent in zip(feeds, times, strict=True):
                print(f"{times[0] / spent:6.0%}  {feed}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
