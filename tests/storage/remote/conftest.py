import pytest

from recordio.storage.remote import retries, services


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that were to be waited before new attempts. No time passes."""
    asked = []
    monkeypatch.setattr(retries, "sleep", asked.append)
    monkeypatch.setattr(retries, "_announced_until", 0)
    return asked


@pytest.fixture
def configure(monkeypatch):
    """Sets fsspec's settings, as a new process would read them."""
    from fsspec.config import conf

    def configure(scheme, **settings):
        monkeypatch.setitem(conf, scheme, settings)
        monkeypatch.setattr(services, "_services", {})

    return configure
