import os
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path

import hypothesis
import pytest

import recordio
from support import servers

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--uncompiled", action="store_true", help="run the kernels' .py files, with checked indices"
    )
    parser.addoption(
        "--examples", type=int, help="how many each property-based test tries, for a slow machine"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "compiled_only: too slow with --uncompiled")
    if config.getoption("--uncompiled"):
        for folder in map(str, Path(recordio.__file__).parent.glob("kernels/*/")):
            sys.path_importer_cache[folder] = FileFinder(folder, (SourceFileLoader, [".py"]))
    from recordio.kernels.base import memory

    if memory.__file__.endswith(".py") != config.getoption("--uncompiled"):
        raise pytest.UsageError(f"the wrong kernels are loaded ({memory.__file__}); run `make test`")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--uncompiled"):
        items[:] = [item for item in items if not item.get_closest_marker("compiled_only")]
    if examples := config.getoption("--examples"):
        for test in filter(hypothesis.is_hypothesis_test, {item.function for item in items}):
            test._hypothesis_internal_use_settings = hypothesis.settings(max_examples=examples)


@pytest.fixture(scope="session")
def reference():
    """The folder of real files by other people, which their licences keep out of this repository."""
    folder = Path(os.environ.get("RECORDIO_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {folder}; set RECORDIO_REFERENCE_DATA")
    return folder.resolve()


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def s3_server():
    """It sets the endpoint and dummy keys in the environment, where commands and workers find them too."""
    with servers.s3_server() as server:
        yield server


@pytest.fixture
def bucket(s3_server):
    return servers.Bucket(s3_server)


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with servers.WebServer() as server:
        yield server
