import pytest

from servers import WebServer
from world import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site")


@pytest.fixture
def web():
    with WebServer() as server:
        yield server
