import random

import pytest

from postgres import Postgres
from servers import WebServer
from world import Site

pytest.register_assert_rewrite("model")


def pytest_collection_modifyitems(items):
    """Mixes the tests, so that no one worker gets all those that wait for the daemon."""
    random.Random(0).shuffle(items)


@pytest.fixture
def site(tmp_path):
    """Whatever a test has done, `verify` finds nothing wrong afterwards."""
    yield (site := Site(tmp_path / "site"))
    if (site.state / "pricefeed.db").exists() and not site.is_tampered_with:
        done = site.run("verify")
        assert done.returncode in (0, 2), done.stdout + done.stderr


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


@pytest.fixture
def postgres():
    with Postgres() as server:
        yield server
