import json
import os

import pytest

import recordio
from support import TESTDATA, run
from support.records import converted

pytestmark = pytest.mark.compiled_only
SAMPLE = (TESTDATA / "sample.conllu").read_bytes()


def test_verify_finds_damage_and_repair_saves_the_rest(tmp_path):
    damaged = bytearray(converted(SAMPLE))
    damaged[100] ^= 1
    (tmp_path / "bad").write_bytes(damaged)
    checked = run("verify", "bad", "--json", cwd=tmp_path, status=1)
    assert (json.loads(checked.stdout)["record"], checked.message) == (0, "3 records, 1 fault\n")
    repaired = run("repair", "bad", "-o", "good", cwd=tmp_path)
    assert "(lost bytes 0 to " in repaired.message
    assert repaired.message.endswith("3 records saved, 1 loss\n")
    assert run("verify", "good", cwd=tmp_path).message == "3 records, 0 faults\n"
    assert recordio.repair(tmp_path / "bad", tmp_path / "again").records == 3
    assert (tmp_path / "again").read_bytes() == (tmp_path / "good").read_bytes()


def test_shuffle_and_split_from_a_pipe(tmp_path):
    run("shuffle", "-", "-o", "a@2.tfrecord", "--seed", 3, stdin=SAMPLE * 5, cwd=tmp_path)
    result = run("split", "a@2.tfrecord", "-o", "{}.conllu", "--ratios", "3:1", cwd=tmp_path)
    assert result.message == "train.conllu: 15 records\ntest.conllu: 5 records\n"
    both = (tmp_path / "train.conllu").read_bytes() + (tmp_path / "test.conllu").read_bytes()
    assert sorted(both.split(b"\n")) == sorted((SAMPLE * 5).split(b"\n"))


@pytest.mark.parametrize("ratios", ["1", "a=1,a=2", "1,x", "1,0", "1,nan"])
def test_wrong_ratios_are_wrong_usage(tmp_path, ratios):
    run("split", "-", "-o", "a", "--ratios", ratios, stdin=SAMPLE, cwd=tmp_path, status=2)
    assert not os.listdir(tmp_path)
