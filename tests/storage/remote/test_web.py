"""Limits on requests, redirects, name look-ups and passwords."""

import base64
import itertools
import socket
import time
from array import array
from email.utils import formatdate

import pytest

from recordio import Dataset, RecordioError
from recordio.streams import open_stream
from support.records import frame
from support.servers import WebServer

RECORDS = [bytes([number]) * 100_000 for number in range(8)]
DATA = frame(*RECORDS)


@pytest.fixture
def store(web):
    """Another origin, to which `web / "a"` redirects."""
    with WebServer() as server:
        server["a"], web["a"] = DATA, server / "a"
        yield server


def read(url):
    with open_stream(url) as source:
        return source.read(1 << 30)


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (429, lambda: {"Retry-After": 280}),
        (503, lambda: {"Retry-After": formatdate(time.time() + 280, usegmt=True)}),
        (429, lambda: {"RateLimit": '"resolvers";r=0;t=279'}),
    ],
)
def test_we_wait_as_long_as_we_are_told_and_say_so(web, pauses, caplog, status, headers):
    web["a"], web.statuses, web.status_headers = DATA, iter([status]), headers()
    assert read(web / "a") == DATA
    assert pauses == [pytest.approx(278, abs=3)]
    assert f"{web / 'a'}: The server answered {status}" in caplog.text
    assert "trying again in 2" in caplog.text


def test_requests_that_meet_one_limit_say_so_once(web, pauses, caplog):
    web["a"] = DATA
    data = Dataset(web / "a", None)
    web.statuses, web.status_headers = iter([429] * 4), {"Retry-After": 100}
    assert list(data[array("q", [0, 2, 4, 6])]) == RECORDS[::2]
    assert len(caplog.records) == 1


@pytest.mark.parametrize("told", ["soon", "-1", "", "0"])
def test_a_limit_with_no_usable_time_outlasts_a_window_of_five_minutes(web, pauses, told):
    web["a"], web.statuses, web.status_headers = DATA, iter([429] * 12), {"Retry-After": told}
    assert read(web / "a") == DATA
    assert sum(pauses) > (10 if told == "0" else 300)


def test_we_do_not_wait_for_ever(web, pauses):
    web.statuses, web.status_headers = itertools.repeat(429), {"Retry-After": 86400}
    with pytest.raises(ConnectionError, match=r"asks to wait 86\d\d\d s; gave up after 1 attempt:"):
        read(web / "a")
    web.status_headers = {}
    with pytest.raises(ConnectionError, match="429 Too Many Requests; gave up"):
        read(web / "a")
    assert 3500 < sum(pauses) <= 3600


def test_a_redirect_is_followed_once_while_its_target_is_valid(web, store):
    data = Dataset(web / "a", None)
    web.redirects = 0
    assert ([data[number] for number in (5, 1, 3)], web.redirects) == (
        [RECORDS[5], RECORDS[1], RECORDS[3]],
        0,
    )
    store.query, web["a"] = "signature=2", store / "a?signature=2"
    assert ([data[number] for number in (6, 0, 4)], web.redirects) == (
        [RECORDS[6], RECORDS[0], RECORDS[4]],
        1,
    )


def test_opening_follows_a_redirect_anew(web, store):
    old = Dataset(web / "a", None)
    store["b"], web["a"] = frame(b"new"), store / "b"
    assert list(Dataset(web / "a", None)) == [b"new"]
    with pytest.raises(RecordioError, match="has changed"):
        old[3]


@pytest.mark.parametrize("place", ["headers", "client_kwargs"])
def test_a_token_wins_over_netrc_and_stays_with_its_origin(web, tmp_path, monkeypatch, configure, place):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    token = {"Authorization": "Bearer token"}
    configure("http", **{place: token if place == "headers" else {"headers": token}})
    with WebServer() as store:  # which refuses any Authorization
        web.authorization, web["b"], web["a"], store["a"] = "Bearer token", b"data", store / "a", DATA
        assert read(web / "b") == b"data"
        assert Dataset(web / "a", None)[3] == RECORDS[3]
    assert web.redirects <= 2
    web.authorization = "Basic " + base64.b64encode(b"me:own").decode()
    assert read((web / "b").replace("//", "//me:own@")) == b"data"


def test_netrc_serves_where_no_header_is_given(web, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    web["a"], web.authorization = b"data", "Basic " + base64.b64encode(b"me:other").decode()
    assert read(web / "a") == b"data"


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer token"}])
def test_a_proxy_is_used(web, monkeypatch, configure, headers):
    configure("http", headers=headers)
    with WebServer() as proxy:
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("http_proxy", proxy / "")
        proxy[(web / "a")[1:]], proxy.authorization = b"data", headers.get("Authorization")
        assert read(web / "a") == b"data"


@pytest.mark.parametrize("number", [socket.EAI_AGAIN, socket.EAI_NONAME])
def test_a_look_up_is_repeated_only_if_its_failure_is_temporary(web, monkeypatch, pauses, number):
    failures, look_up = [socket.gaierror(number, "No address")] * 2, socket.getaddrinfo

    def resolver(host, *arguments, **options):
        if failures:
            raise failures.pop()
        return look_up("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    monkeypatch.setenv("no_proxy", "*")
    web["a"], url = b"data", (web / "a").replace("127.0.0.1", "localhost")
    if number == socket.EAI_AGAIN:
        assert (read(url), len(pauses)) == (b"data", 2)
    else:
        with pytest.raises(OSError, match="Cannot find localhost: No address"):
            read(url)
        assert pauses == []
