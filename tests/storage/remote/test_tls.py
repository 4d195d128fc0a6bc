import os
import ssl

import pytest
import trustme

from support import TESTDATA, run
from support.servers import WebServer

CORPUS = (TESTDATA / "sample.conllu").read_bytes()


@pytest.fixture
def convert(tmp_path):
    """Runs the command on a server whose certificate is for `host`, and comes from a trusted authority or not."""

    def convert(host, is_trusted, status):
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(host).configure_cert(context)
        (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
        settings = {**os.environ, "SSL_CERT_FILE": str(tmp_path / "ca.pem"), "no_proxy": "127.0.0.1"}
        with WebServer(context) as web:
            web["a.conllu"] = CORPUS
            web.cuts = iter([300])
            url = f"https://127.0.0.1:{web.server_port}/a.conllu"
            return run("convert", url, "--to", "conllu", env=settings, status=status)

    return convert


def test_a_trusted_server_is_read_also_when_the_connection_drops(convert):
    assert convert("127.0.0.1", True, 0).stdout == CORPUS


@pytest.mark.parametrize(("host", "is_trusted"), [("127.0.0.1", False), ("other.example", True)])
def test_a_wrong_certificate_is_refused_at_once(convert, host, is_trusted):
    result = convert(host, is_trusted, 1)
    assert not result.stdout
    assert "a.conllu" in result.message
    assert "certificate verify failed" in result.message
    assert "attempts" not in result.message
