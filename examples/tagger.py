"""Train a small part-of-speech tagger with PyTorch, and print its accuracy.

    python examples/tagger.py en_ewt-ud-train.conllu en_ewt-ud-test.conllu

The treebanks may be in any format that recordio reads, record files included.
"""

import argparse

import torch
from torch import nn

import recordio
import recordio.torch

MAX_WORD_LENGTH = 20  # characters


class Tagger(nn.Module):
    """A bidirectional LSTM over each word's embedding and a convolution of its characters."""

    def __init__(self, words, characters, tags, size=64):
        super().__init__()
        self.words = nn.Embedding(len(words), size, padding_idx=words.padding_id)
        self.characters = nn.Embedding(len(characters), size // 2, padding_idx=characters.padding_id)
        self.spelling = nn.Conv1d(size // 2, size, kernel_size=4, padding=2)
        self.context = nn.LSTM(2 * size, size, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(0.3)
        self.output = nn.Linear(2 * size, len(tags))

    def forward(self, batch):
        letters = self.characters(batch["char"]).flatten(0, 1).transpose(1, 2)
        spelling = self.spelling(letters).amax(2).unflatten(0, batch["word"].shape)
        inputs = self.dropout(torch.cat([self.words(batch["word"]), spelling], 2))
        states, _ = self.context(inputs)
        return self.output(self.dropout(states))


def accuracy(model, loader):
    model.eval()
    right = total = 0
    with torch.no_grad():
        for batch in loader:
            right += (model(batch).argmax(2) == batch["category"]).sum().item()
            total += (batch["category"] != -100).sum().item()
    return right / total


def main():
    parser = argparse.ArgumentParser(description="Train a small part-of-speech tagger.")
    parser.add_argument("train", help="the treebank to learn from")
    parser.add_argument("test", help="the treebank to measure accuracy on")
    parser.add_argument("--epochs", type=int, default=8)
    arguments = parser.parse_args()
    torch.manual_seed(0)

    train = recordio.Dataset(arguments.train)
    words = recordio.Vocabulary.build(train, "word", min_count=2, lowercase=True, fold_digits=True)
    characters = recordio.Vocabulary.build(train, "char")
    # A closed vocabulary raises on a new value, and the test set may have a tag of its own.
    tags = recordio.Vocabulary.build([arguments.train, arguments.test], "category", closed=True)
    features = {
        "word": words,
        "char": recordio.Feature(characters, (None, MAX_WORD_LENGTH)),
        "category": tags,
    }
    batches = recordio.torch.Loader(train, features, max_tokens=300)
    test_batches = recordio.torch.Loader(arguments.test, features, max_tokens=2000, shuffle=False)

    model = Tagger(words, characters, tags)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.005)
    for epoch in range(1, arguments.epochs + 1):
        model.train()
        for batch in batches:
            loss = nn.functional.cross_entropy(model(batch).transpose(1, 2), batch["category"])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        print(f"epoch {epoch}: accuracy {accuracy(model, test_batches):.1%}", flush=True)


if __name__ == "__main__":
    main()
