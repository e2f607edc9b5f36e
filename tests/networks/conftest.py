import http.server
import os
import subprocess
import sys
import threading

import pytest

from affkg.ingest.networks import Networks


@pytest.fixture(scope="session")
def networks():
    return Networks(device="cpu")


@pytest.fixture
def closed_hub(tmp_path):
    """Runs Python with an empty Hugging Face cache and a hub that refuses everything; lists its requests."""

    class Refuse(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            run.requests.append(self.path)
            self.send_error(403)

        do_GET = do_HEAD  # noqa: N815

        def log_message(self, *_):
            pass

    def run(code, **variables):
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": tmp_path / "hub"}
        env = os.environ | {name: str(value) for name, value in (hub | variables).items()}
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)

    run.requests = []
    with http.server.HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield run
        server.shutdown()
