import json

import pytest


@pytest.fixture(scope="session")
def samples(reference):
    return reference / "finalfusion"


@pytest.fixture(scope="session")
def expected(samples):
    """What finalfusion, fastText, floret and gensim make of each sample."""
    return json.loads((samples / "expected.json").read_bytes())


@pytest.fixture
def files(samples, expected):
    """The samples that have some key in their expected results, and one of some formats, if any are given."""

    def choose(key, *formats):
        chosen = [
            (samples / name, facts[key])
            for name, facts in expected["files"].items()
            if key in facts and (facts["format"] in formats if formats else facts["format"] != "bare_chunk")
        ]
        assert chosen
        return chosen

    return choose
