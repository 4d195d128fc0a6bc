"""A Loader in the place of a DataLoader, under Lightning's Trainer."""

import json
import logging
import tempfile
from pathlib import Path

import lightning
import pytest
import torch
from lightning.pytorch.callbacks import ModelCheckpoint

import recordio.torch
from support.ranks import run_ranks
from support.training import HEADS, flat, lengths_of, numbered

COUNT = 23
EPOCHS = 3
ALL = list(range(COUNT))

pytestmark = pytest.mark.filterwarnings("ignore")


class Model(lightning.LightningModule):
    """Writes down each step's epoch and records. It makes its own Loader, unless the Trainer is given one."""

    def __init__(self, log, make_loader):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))
        self.log_path, self.make_loader = log, make_loader

    def train_dataloader(self):
        return self.make_loader()

    def training_step(self, batch):
        with open(f"{self.log_path}-{self.global_rank}", "a") as log:
            print(json.dumps([self.current_epoch, batch["index"].tolist()]), file=log)
        return self.weight.sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters())


class ValidatedModel(Model):
    def val_dataloader(self):
        return self.make_loader()

    def validation_step(self, batch):
        pass


def fit(folder, batching, resume=None, saving=None, model=Model, is_given=False, devices=1, **options):
    """Each step's epoch and the records of all ranks, and the checkpoints in the order of their steps."""
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    run = Path(tempfile.mkdtemp(dir=folder))

    def make_loader():
        return recordio.torch.Loader(Path(folder) / "data", HEADS, **batching)

    saver = ModelCheckpoint(run, "{step:03}", save_top_k=-1, **saving or {})
    trainer = lightning.Trainer(
        **{"max_epochs": EPOCHS} | options,
        accelerator="cpu",
        devices=devices,
        strategy="ddp_fork" if devices > 1 else "auto",
        callbacks=[saver],
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(model(run / "log", make_loader), make_loader() if is_given else None, ckpt_path=resume)
    logs = [map(json.loads, path.read_text().splitlines()) for path in sorted(run.glob("log-*"))]
    steps = [[step[0][0], flat(records for _, records in step)] for step in zip(*logs, strict=True)]
    return steps, sorted(run.glob("*.ckpt"))


def records_of(steps):
    return [records for _, records in steps]


def check_epochs(steps):
    epochs = [flat(records for number, records in steps if number == epoch) for epoch in range(EPOCHS)]
    assert [sorted(epoch) for epoch in epochs] == [ALL] * EPOCHS
    assert len(set(map(tuple, epochs))) == EPOCHS


@pytest.fixture
def folder(tmp_path):
    numbered(tmp_path / "data", lengths_of(COUNT))
    return tmp_path


@pytest.mark.parametrize(
    ("batching", "saving", "options"),
    [
        ({"batch_size": 8}, {"every_n_train_steps": 1}, {"is_given": True}),
        ({"batch_size": 8}, {"every_n_train_steps": 1}, {"max_epochs": -1, "max_steps": 9}),
        ({"batch_size": 8}, {"every_n_train_steps": 1}, {"reload_dataloaders_every_n_epochs": 1}),
        ({"max_tokens": 70}, {"every_n_train_steps": 1}, {"model": ValidatedModel}),
        ({"batch_size": 8}, {}, {}),
        ({"batch_size": 8}, {"save_on_train_epoch_end": False}, {"model": ValidatedModel}),
        ({"batch_size": 8}, {}, {"model": ValidatedModel, "val_check_interval": 1}),
    ],
)
def test_each_epoch_is_whole_and_new_and_any_checkpoint_goes_on(folder, batching, saving, options):
    steps, checkpoints = fit(folder, batching, saving=saving, **options)
    check_epochs(steps)
    assert len(checkpoints) >= EPOCHS
    for checkpoint in checkpoints[:-1]:
        rest, _ = fit(folder, batching, checkpoint, **options)
        assert records_of(rest) == records_of(steps[int(checkpoint.stem[-3:]) :]), checkpoint.name


@pytest.mark.parametrize("stop", [1, 3, 4])
def test_a_run_that_max_steps_stopped_goes_on(folder, stop):
    first, checkpoints = fit(folder, {"batch_size": 8}, max_epochs=-1, max_steps=stop)
    rest, _ = fit(folder, {"batch_size": 8}, checkpoints[-1], max_epochs=-1, max_steps=9)
    records = flat(records_of(first + rest))
    assert [sorted(records[start : start + COUNT]) for start in range(0, len(records), COUNT)] == [ALL] * 3


@pytest.mark.parametrize(("before", "after"), [(2, 8), (8, 2), (3, 4)])
def test_a_resume_with_other_batches_finishes_its_epoch(folder, before, after):
    first, checkpoints = fit(folder, {"batch_size": before}, saving={"every_n_train_steps": 2}, max_epochs=1)
    rest, _ = fit(folder, {"batch_size": after}, checkpoints[0])
    records = flat(records_of(first[:2] + rest))
    assert len(records) >= 2 * COUNT
    assert all(sorted(records[start : start + COUNT]) == ALL for start in range(0, len(records), COUNT))


def test_limited_epochs_have_other_records(folder):
    for limit in (1, 2):
        steps, _ = fit(folder, {"batch_size": 4}, limit_train_batches=limit)
        assert len({frozenset(records) for records in records_of(steps)}) == limit * EPOCHS


def forked_job(folder):
    options = {"devices": 2, "is_given": True}
    steps, checkpoints = fit(folder, {"max_tokens": 40}, saving={"every_n_train_steps": 1}, **options)
    stops = [1, len(steps) // EPOCHS]
    return (
        steps,
        stops,
        [fit(folder, {"max_tokens": 40}, checkpoints[stop - 1], **options)[0] for stop in stops],
    )


def test_two_forked_ranks_share_a_loader_that_was_made_before_them(folder):
    ((steps, stops, rests),) = run_ranks(forked_job, 1, folder)
    check_epochs(steps)
    assert list(map(records_of, rests)) == [records_of(steps[stop:]) for stop in stops]
