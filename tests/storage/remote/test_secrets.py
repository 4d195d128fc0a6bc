import base64
import itertools
import socket
import traceback

import pytest

from recordio import Dataset, RecordioError, TextReader, convert
from recordio.jobs.pick import pick
from recordio.jobs.sources import Sources
from support import TESTDATA

ROW = b"1\tHi\t_\t_\t_\t_\t0\troot\t_\t_\n\n"


@pytest.fixture
def secret(web, pauses):
    """Gives the URL of a name, with a password and a signature."""
    web.query = "signature=SECRET/x"
    web.authorization = "Basic " + base64.b64encode(b"me:SECRET").decode()
    return lambda name: (web / name).replace("//", "//me:SECRET@") + f"?{web.query}"


def failure_of(action, url):
    with pytest.raises((OSError, RecordioError)) as caught:
        list(action(url))
    text = "".join(traceback.format_exception(caught.value)) + repr(caught.value) + repr(vars(caught.value))
    assert "SECRET" not in text
    return str(caught.value)


def test_docids_and_the_cache_hold_none(web, secret, tmp_path):
    web["a.conllu"] = ROW
    assert next(TextReader(secret("a.conllu"))).docid == "a.conllu:0"
    assert Dataset(secret("a.conllu"), cache=tmp_path)[0].docid == "a.conllu:0"
    (entry,) = tmp_path.iterdir()
    assert b"SECRET" not in entry.read_bytes() + bytes(entry)


def test_a_new_signature_finds_the_cached_index(web, tmp_path):
    web["a"] = (TESTDATA / "records/sentences-v1.tfrecord").read_bytes()
    for web.query in ("signature=1", "signature=2"):
        Dataset(web / f"a?{web.query}", cache=tmp_path)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    "action", [TextReader, Dataset, lambda url: convert(TESTDATA / "sample.conllu", url)]
)
@pytest.mark.parametrize("name", ["absent", "absent@2", "absent@0", "*", "bad.conllu", "loop", "astray"])
def test_no_message_holds_one(web, secret, action, name):
    web["bad.conllu"] = ROW + b"1\tHi\n\n"
    web["loop"], web["astray"] = web / "loop?next=SECRET", "ftp://127.0.0.1/a?next=SECRET"
    assert f"127.0.0.1:{web.server_port}" in failure_of(action, secret(name))


def test_nor_does_that_of_a_broken_connection(web, secret):
    web["a"], web.cuts = ROW * 1000, itertools.chain([100], itertools.repeat(0))
    assert "gave up" in failure_of(TextReader, secret("a"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = secret("a").replace(str(web.server_port), str(closed.getsockname()[1]))
        assert "gave up" in failure_of(TextReader, url)


def test_keys_in_a_bucket_url_are_refused_unseen(bucket):
    url = (bucket / "a").replace("//", "//key:SECRET/SECRET@")
    assert "set keys in the environment" in failure_of(TextReader, url)


def test_a_record_is_picked_through_the_index_of_a_signed_url(web, secret, monkeypatch):
    monkeypatch.setattr("recordio.jobs.pick.WORTH_AN_INDEX", 0)
    web["a.conllu"] = ROW * 3
    Dataset(secret("a.conllu"))  # which leaves an index in the cache
    assert [picked.number for picked in pick(Sources.of(secret("a.conllu")), 2, 1)] == [2]
