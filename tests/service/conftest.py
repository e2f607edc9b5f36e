"""One real server for these tests, with a folder that it may read."""

import httpx2
import pytest

from affkg.service.options import ServeOptions
from affkg.service.server import WebServer


@pytest.fixture(scope="session")
def named(tmp_path_factory):
    """The folder that the server was started with."""
    return tmp_path_factory.mktemp("named")


@pytest.fixture(scope="session")
def web(server, named):
    with WebServer(ServeOptions([named], port=0, max_upload_gib=2**-10, max_rows=500)) as running:
        yield running


@pytest.fixture
def http(web, graph):
    """A client with the token, of an empty graph."""
    headers = {"Authorization": f"Bearer {web.token}"}
    with httpx2.Client(base_url=f"{web.url}/api/", headers=headers, timeout=120, trust_env=False) as client:
        yield client
