"""Train a small language model on the `text` of a JSON Lines file. Run it again, and it goes on where it stopped.

python examples/lm.py texts.jsonl run --steps 1000
"""

import argparse
from itertools import chain, islice, repeat
from pathlib import Path

import torch
from transformers import LlamaConfig, LlamaForCausalLM

import recordio.torch

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("texts")
parser.add_argument("folder", type=Path)
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument("--width", type=int, default=512, help="tokens in a row")
args = parser.parse_args()

args.folder.mkdir(parents=True, exist_ok=True)
ids, checkpoint, draft = (args.folder / name for name in ("ids.tfrecord", "checkpoint.pt", "draft.pt"))
if not ids.exists():
    recordio.tokenize(args.texts, ids, "openai-community/gpt2")

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
sizes = {"hidden_size": 128, "intermediate_size": 512, "num_hidden_layers": 2, "num_attention_heads": 4}
model = LlamaForCausalLM(LlamaConfig(vocab_size=50257, use_cache=False, **sizes)).to(device)
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
features = {"input_ids": int, "labels": recordio.Feature(int, source="input_ids")}
loader = recordio.torch.Loader(ids, features, batch_size=8, pack=args.width, device=device)
parts = {"model": model, "optimizer": optimizer, "loader": loader}
saved = torch.load(checkpoint) if checkpoint.exists() else {"step": 0}
for name in parts.keys() & saved.keys():
    parts[name].load_state_dict(saved[name])

batches = islice(chain.from_iterable(repeat(loader)), max(args.steps - saved["step"], 0))
for step, batch in enumerate(batches, saved["step"] + 1):
    loss = model(batch["input_ids"], position_ids=batch["position_ids"], labels=batch["labels"]).loss
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    print(f"step {step}, epoch {loader.epoch}: loss {loss.item():.3f}")
    if step % 100 == 0 or step == args.steps:
        torch.save({name: part.state_dict() for name, part in parts.items()} | {"step": step}, draft)
        draft.replace(checkpoint)
