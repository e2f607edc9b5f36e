"""Opening Neo4j Browser, and logging it in with no password in an address or a command line."""

import json
import os
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, urlsplit

import psutil

from affkg.errors import DatabaseError
from affkg.kg.browser import guide
from affkg.kg.database.graph import Graph, statement
from affkg.kg.server import web
from affkg.kg.server.config import HOST
from affkg.kg.server.local import USERNAME, LocalServer
from affkg.web_browser import has_display, launch_browser

_LOGIN_TIMEOUT_S = 20
"""How long the web browser has to ask for the login."""


@dataclass(frozen=True)
class Visit:
    """What `visit` did."""

    url: str
    """Browser's address. It holds no secret."""
    opened: bool
    """Whether a web browser was started."""
    logged_in: bool = False
    files: list[Path] = field(default_factory=list)
    """For the server of `NEO4J_URI`: the style and the favourites, to be dropped on Browser's window."""


def visit(graph: Graph, *, launch: bool = True) -> Visit:
    """Prepare the Browser of a graph's server, and open it if there is a display."""
    launch = launch and has_display()
    if graph.browser_url is None:
        url = _external_url(graph)
        files = guide.write_import_files(graph.workspace)
        return Visit(url, launch and launch_browser(url), files=files)
    server, url = LocalServer(graph.workspace), graph.browser_url
    if not (server.home / web.FOLDER).is_dir():
        raise DatabaseError("An earlier affkg started this Neo4j. Run `affkg db stop`, and try again.")
    guide.write_guide(server.home)
    if not launch:
        return Visit(url, False)
    login = {"host": graph.uri, "username": USERNAME, "password": server.password()}
    with LoginServer(
        url, {"login": login, "favourites": guide.user_favourites(graph.workspace)}
    ) as login_server:
        opened = launch_browser(f"{url}#login={login_server.server_port}", login_server.finished.set)
        threading.Thread(target=login_server.serve_forever, args=(0.05,), daemon=True).start()
        login_server.finished.wait(_LOGIN_TIMEOUT_S if opened else 0)
        login_server.shutdown()
    return Visit(
        url, opened and (login_server.given or not login_server.finished.is_set()), login_server.given
    )


class LoginServer(ThreadingHTTPServer):
    """Gives what is private once, and only to Browser's own page in a process of this user."""

    def __init__(self, url: str, private: dict[str, object]) -> None:
        super().__init__((HOST, 0), _LoginHandler)
        self.origin = f"http://{urlsplit(url).netloc}"
        self.private = private
        self.given = False
        self.finished = threading.Event()


class _LoginHandler(BaseHTTPRequestHandler):
    server: LoginServer
    timeout = 5

    def do_GET(self) -> None:
        server = self.server
        if server.given or self.headers["Origin"] != server.origin or not self._is_ours():
            self.send_error(HTTPStatus.FORBIDDEN)
            return
        server.given = True
        self.send_response(HTTPStatus.OK)
        self.send_header("Access-Control-Allow-Origin", server.origin)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(json.dumps(server.private).encode())
        server.finished.set()

    def log_message(self, format: str, *args: object) -> None:
        """Print nothing."""

    def _is_ours(self) -> bool:
        """Tell whether the other end of the connection is in a process of this user."""
        user, ends = psutil.Process().username(), (self.client_address, self.server.server_address)
        for process in reversed(list(psutil.process_iter())):  # a browser that we started is among the last
            with suppress(psutil.Error):
                if process.username() == user and any(
                    (socket.laddr, socket.raddr) == ends for socket in process.net_connections("tcp4")
                ):
                    return True
        return False


def _external_url(graph: Graph) -> str:
    """Ask the user's own server on which port it has Browser, and take the usual one if it will not say."""
    address = urlsplit(graph.uri)
    given = {"server.http.enabled": "true", "server.http.advertised_address": ":7474"}
    with suppress(DatabaseError):
        given |= {
            row["name"]: row["value"] for row in graph.cypher(statement("web_settings", "affkg.kg.browser"))
        }
    schemes = [scheme for scheme in ("https", "http") if given.get(f"server.{scheme}.enabled") == "true"]
    if not schemes:
        raise DatabaseError(f"The server at {graph.uri} has no Browser. Set its server.http.enabled=true.")
    port = given[f"server.{schemes[0]}.advertised_address"].rpartition(":")[2]
    host = f"[{address.hostname}]" if ":" in str(address.hostname) else address.hostname
    database = f"&db={quote(name)}" if (name := os.environ.get("NEO4J_DATABASE")) else ""
    return f"{schemes[0]}://{host}:{port}/browser/?connectURL={address.scheme}://{address.netloc}{database}"
