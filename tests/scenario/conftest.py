import random

import pytest

from servers import WebServer
from world import Site


def pytest_collection_modifyitems(items):
    """Mixes the tests, so that no one worker gets all those that wait for the daemon."""
    random.Random(0).shuffle(items)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site")


@pytest.fixture
def web():
    with WebServer() as server:
        yield server
