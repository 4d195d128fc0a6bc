"""Fine-tune a transformer on a CoNLL file, tag another, and score the result with seqeval.

python examples/ner.py train.conll dev.conll predicted.conll --model google-bert/bert-base-cased
"""

import argparse
from itertools import chain, islice, repeat

import torch
from seqeval.metrics import classification_report
from transformers import AutoModelForTokenClassification, get_linear_schedule_with_warmup

import recordio
import recordio.torch

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
for name in ("train", "test", "predicted"):
    parser.add_argument(name)
parser.add_argument("--model", default="google-bert/bert-base-cased")
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument("--max-tokens", type=int, default=1024, help="pieces in a batch")
args = parser.parse_args()

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
tags = recordio.Vocabulary.build(args.train, "ner", closed=True)
features = {"labels": recordio.Feature(tags, source="ner", per="piece", unknown=-100)}
options = {"tokenizer": args.model, "max_tokens": args.max_tokens, "device": device}
model = AutoModelForTokenClassification.from_pretrained(args.model, num_labels=len(tags)).to(device).train()
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5)
schedule = get_linear_schedule_with_warmup(optimizer, args.steps // 10, args.steps)

epochs = repeat(recordio.torch.Loader(args.train, features, **options))
for step, batch in enumerate(islice(chain.from_iterable(epochs), args.steps)):
    loss = model(batch["input_ids"], attention_mask=batch["attention_mask"], labels=batch["labels"]).loss
    loss.backward()
    optimizer.step()
    schedule.step()
    optimizer.zero_grad()
    if step % 100 == 0:
        print(f"step {step}: loss {loss.item():.3f}")

model.eval()
loader = recordio.torch.Loader(args.test, features, **options)
with torch.inference_mode(), loader.predictions(args.predicted) as out:
    for batch in loader:
        scores = model(batch["input_ids"], attention_mask=batch["attention_mask"]).logits
        out.write(batch, labels=scores.argmax(-1))

gold, predicted = (
    [[token.ner for token in sentence.token] for sentence in recordio.TextReader(path)]
    for path in (args.test, args.predicted)
)
print(classification_report(gold, predicted, digits=4, zero_division=0))
