import gzip

import pytest

from recordio.pipeline.progress import ContentScale
from support import TESTDATA


def test_a_compressed_file_counts_for_its_content(tmp_path):
    text = (TESTDATA / "sample.conllu").read_bytes() * 20
    paths = [tmp_path / "a.gz", tmp_path / "b"]
    sizes = [path.write_bytes(data) for path, data in zip(paths, [gzip.compress(text), text], strict=True)]
    scale = ContentScale(paths, sizes)
    shares = [scale.share_before(stored) for stored in (0, sizes[0], sizes[0] + sizes[1] // 2, sum(sizes))]
    assert shares == pytest.approx([0, 0.5, 0.75, 1])
