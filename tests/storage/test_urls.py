import pytest

from recordio.storage.urls import add_suffix, scrub, without_secrets


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("a?b=c#d", "a?b=c#d"),
        ("me:word@host/a", "me:word@host/a"),
        ("https://host:8080/a@8.gz", "https://host:8080/a@8.gz"),
        ("http://[::1]:8080/a@8.gz", "http://[::1]:8080/a@8.gz"),
        ("HTTPS://host/a.gz?SECRET", "HTTPS://host/a.gz"),
        ("https://host/a.gz#SECRET", "https://host/a.gz"),
        ("https://host?key=a@SECRET", "https://host"),
        ("https://SECRET@host/a@8.gz", "https://host/a@8.gz"),
        ("https://me:SE@CRET@host:1/a?b=c@d", "https://host:1/a"),
        ("https://me:SE#CR?ET@host/a", "https://host/a"),
        ("https://me:SE CRET@host/a", "https://host/a"),
        ("s3://key:SE/CRET@bucket/a@8", "s3://bucket/a@8"),
        ("s3://bucket/part-?/lang=en/#1", "s3://bucket/part-?/lang=en/#1"),
        ("s3://bucket/a?X-Amz-Signature=SECRET", "s3://bucket/a"),
    ],
)
def test_only_a_urls_secrets_are_left_out(path, shown):
    assert without_secrets(path) == shown


def test_a_suffix_goes_before_the_query():
    assert add_suffix("https://host/a?b=c", ".rioidx") == "https://host/a.rioidx?b=c"
    assert add_suffix("a?b=c", ".rioidx") == "a?b=c.rioidx"


def test_a_librarys_message_loses_the_secrets_of_any_url():
    text = "from https://a/b?SECRET to url='https://me:SECRET@c:1/d?e=SECRET&f=SECRET', why?"
    assert scrub(text, "https://a/b?SECRET") == "from https://a/b to url='https://c:1/d', why?"
