"""Listening, and stopping."""

import socket
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import uvicorn

from affkg.api.knowledge_base import connect
from affkg.api.session import File, optional_path
from affkg.errors import InputError
from affkg.progress import Progress, no_progress
from affkg.service.app import create_app
from affkg.service.context import Service
from affkg.service.options import ServeOptions
from affkg.web_browser import has_display, launch_browser

_DEFAULTS = ServeOptions()
_LAST_REQUESTS_S = 3
"""How long requests that are under way may hold up the end."""
_KEEP_ALIVE_S = 120
"""A robot that asks every few seconds must not find its connection closed."""


class WebServer:
    """The page and the HTTP API, served from a thread of this process. Use it as a context manager.

    `workspace` is as for `connect`. Raises `AffkgError` if the port, a folder or Neo4j cannot be had.
    """

    def __init__(
        self,
        options: ServeOptions = _DEFAULTS,
        workspace: File | None = None,
        progress: Progress = no_progress,
    ) -> None:
        with ExitStack() as stack:
            listener = stack.enter_context(_listen(options.host, options.port))
            self._service = stack.enter_context(closing(Service(options, optional_path(workspace))))
            connect(workspace, progress).close()  # the first time, this fetches Neo4j
            config = uvicorn.Config(
                create_app(self._service), ws="none", lifespan="off", log_config=None, access_log=False,
                proxy_headers=False, server_header=False, timeout_keep_alive=_KEEP_ALIVE_S,
                timeout_graceful_shutdown=_LAST_REQUESTS_S
            )  # fmt: skip
            self._server = uvicorn.Server(config)
            self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
            self._thread.start()
            self._stack = stack.pop_all()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @property
    def token(self) -> str:
        """What clients send as `Authorization: Bearer TOKEN`."""
        return self._service.token.value

    @property
    def token_file(self) -> Path | None:
        """Where the token is kept. None if `AFFKG_TOKEN` gives it."""
        return self._service.token.file

    def login_url(self) -> str:
        """Return an address that opens the page logged in, once and within two minutes."""
        return f"{self.url}/#login={self._service.token.new_code()}"

    def open_page(self) -> bool:
        """Open the page in the user's web browser. Return False if there is none."""
        return has_display() and launch_browser(self.login_url())

    def unreadable_sources(self) -> list[Path]:
        """Return the stored videos' recordings that are outside the folders, and so cannot be played."""
        return self._service.sources.outside()

    def wait(self) -> None:
        """Return when the server has stopped."""
        self._thread.join()

    def close(self) -> None:
        """Stop listening, cancel the jobs and end the streams. Neo4j stays up."""
        self._server.should_exit = True
        self.wait()
        self._stack.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Give another --port or --host."
        ) from error
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
