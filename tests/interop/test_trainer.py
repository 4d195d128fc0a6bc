"""A Loader in the place of a DataLoader, under accelerate and Hugging Face's Trainer."""

import itertools

import accelerate
import pytest
import torch
import transformers

import recordio.torch
import recordio.transformers
from support.ranks import run_ranks
from support.training import flat, indices, lengths_of, numbered

COUNT = 23
ALL = list(range(COUNT))
FEATURES = {"start": int, "labels": recordio.Feature(int, source="start")}


class Model(torch.nn.Module):
    """Its logits are each record's number, and its loss is their mean."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))
        self.seen = []

    def forward(self, start, labels=None):
        if self.training:
            self.seen.append(start[:, 0].tolist())
        return {"loss": start[:, 0].float().mean() + 0 * self.weight.sum(), "logits": start}


def make_loader(folder, **options):
    return recordio.torch.Loader(f"{folder}/data", FEATURES, **options)


def train(folder, output, batching, resume=None, **options):
    arguments = transformers.TrainingArguments(
        f"{folder}/{output}",
        **{"num_train_epochs": 3, "save_strategy": "no"} | options,
        use_cpu=True,
        disable_tqdm=True,
        report_to=[],
    )
    trainer = recordio.transformers.Trainer(
        Model(),
        arguments,
        train_dataset=make_loader(folder, **batching),
        eval_dataset=make_loader(folder, batch_size=1),
        compute_metrics=lambda output: {"records": sorted(output.label_ids[:, 0].tolist())},
    )
    trainer.train(resume)
    return trainer


def trainer_job(folder):
    runs = []
    for name, batching, accumulation in (("a", {"batch_size": 4}, 1), ("b", {"max_tokens": 30}, 2)):
        options = {"gradient_accumulation_steps": accumulation}
        trainer = train(folder, name, batching, save_strategy="steps", save_steps=1, **options)
        trainer.accelerator.wait_for_everyone()
        rests = [
            train(folder, "c", batching, f"{folder}/{name}/checkpoint-{step}", **options).model.seen
            for step in range(1, 2 * trainer.state.global_step // 3)
        ]
        runs.append({"steps": trainer.model.seen, "rests": rests, "accumulation": accumulation})
    predicted = trainer.predict(make_loader(folder, max_tokens=30))
    alone = trainer.evaluate(recordio.torch.Loader(recordio.Dataset(f"{folder}/data")[5:6], FEATURES))
    return {
        "runs": runs,
        "metrics": [trainer.evaluate(), predicted.metrics, alone],
        "predictions": predicted.predictions[:, 0].tolist(),
        "accelerate": accelerate_job(folder),
    }


def accelerate_job(folder):
    accelerator = accelerate.Accelerator(cpu=True)
    loader = accelerator.prepare(make_loader(folder, batch_size=4, num_workers=1))
    accelerator.register_for_checkpointing(loader)
    epochs = [indices(loader) for _ in range(3)]
    loader.set_epoch(1)
    indices(itertools.islice(loader, 2))
    accelerator.save_state(f"{folder}/saved")
    accelerator.wait_for_everyone()
    list(loader)
    accelerator.load_state(f"{folder}/saved")
    loaded = [indices(loader), indices(loader)]
    fresh = accelerator.prepare(make_loader(folder, batch_size=4, num_workers=1))
    fresh.set_epoch(1)
    skipped = [indices(accelerator.skip_first_batches(fresh, 2)), indices(fresh)]
    return {"epochs": epochs, "resumed": [loaded, skipped]}


@pytest.fixture(scope="module", params=[1, 2])
def results(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trainer")
    numbered(folder / "data", lengths_of(COUNT))
    return run_ranks(trainer_job, request.param, folder)


def check_epochs(epochs):
    assert [sorted(epoch) for epoch in epochs] == [ALL] * 3
    assert len(set(map(tuple, epochs))) == 3


@pytest.mark.parametrize("number", [0, 1])
def test_the_trainers_epochs_are_whole_and_new_and_any_checkpoint_goes_on(results, number):
    runs = [result["runs"][number] for result in results]
    records = flat(flat(zip(*(run["steps"] for run in runs), strict=True)))
    check_epochs([records[start : start + COUNT] for start in range(0, len(records), COUNT)])
    for run in runs:
        steps, size = run["steps"], len(run["steps"]) // 3
        stops = [step for step in range(1, 2 * size) if step % size % run["accumulation"] == 0]
        assert run["rests"] == [steps[stop:] for stop in stops]


def test_an_evaluation_counts_each_record_once_and_predicts_in_stored_order(results):
    for result in results:
        evaluated, predicted, alone = result["metrics"]
        assert evaluated["eval_records"] == predicted["test_records"] == result["predictions"] == ALL
        assert [evaluated["eval_loss"], predicted["test_loss"]] == pytest.approx([11, 11])
        assert (alone["eval_records"], alone["eval_loss"]) == ([5], 5)


def test_accelerate_resumes_from_a_saved_state_or_by_skipping(results):
    runs = [result["accelerate"] for result in results]
    check_epochs([flat(flat(shares)) for shares in zip(*(run["epochs"] for run in runs), strict=True)])
    for run in runs:
        assert run["resumed"] == [[run["epochs"][1][2:], run["epochs"][2]]] * 2
