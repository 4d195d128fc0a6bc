import pickle

import numpy as np
import pytest

from recordio import Dataset, UsageError
from support import TESTDATA
from support.datasets import PAYLOADS, write


@pytest.fixture
def halves(tmp_path):
    return [
        Dataset(write(tmp_path / name, part), None)
        for name, part in (("a", PAYLOADS[:9]), ("b.gz", PAYLOADS[9:20]))
    ]


def test_a_sum_is_the_dataset_of_both_files(halves):
    both = halves[0] + halves[1]
    assert (
        list(both) == [both[n] for n in range(20)] == list(pickle.loads(pickle.dumps(both))) == PAYLOADS[:20]
    )
    assert both.fingerprint == Dataset(both.file_paths, None).fingerprint


@pytest.mark.parametrize("second", [slice(None), slice(3, 7), slice(5, 2), slice(None, None, -2)])
@pytest.mark.parametrize(
    "first", [slice(None), slice(0, 3), slice(7, 3), slice(4, None), slice(None, None, 3)]
)
def test_views_add_as_lists_do(halves, first, second):
    for other in halves:
        assert list(halves[0][first] + other[second]) == list(halves[0])[first] + list(other)[second]


def test_only_datasets_of_one_message_can_be_added(halves):
    with pytest.raises(UsageError, match="of bytes and one of Sentence"):
        halves[0] + Dataset(TESTDATA / "sample.conllu")
    with pytest.raises(TypeError):
        halves[0] + list(halves[1])


def test_a_mask_picks_records():
    data = Dataset(TESTDATA / "sample.conllu")
    short = data[data.sample_counts() <= np.median(data.sample_counts())]
    assert 0 < len(short) < len(data)
    assert list(short) == [one for one in data if len(one.token) <= np.median(data.sample_counts())]
    assert list(data[1:3][[False, True]]) == [data[2]]
    with pytest.raises(IndexError, match="mask has 2 values"):
        data[[True, False]]


def test_locate_leads_from_a_view_back_to_the_file(halves, tmp_path):
    view = (halves[0] + halves[1])[::-1][[0, 15]]
    assert [view.locate(0), view.locate(-1)] == [(str(tmp_path / "b.gz"), 10), (str(tmp_path / "a"), 4)]
