"""What every request must pass: its Host, its Origin, the token and its size."""

import logging
import socket
from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from affkg.errors import explain
from affkg.service.options import LARGEST_BODY, ServeOptions, is_loopback
from affkg.service.replies import refusal
from affkg.service.tokens import Token

log = logging.getLogger(__name__)

_PUBLIC = {("GET", "/"), ("POST", "/login")}
"""The page, which holds no data, and where it exchanges its code for the token."""
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
]


class Guard:
    """ASGI middleware. It also turns an unforeseen error into one line of log and a reply."""

    def __init__(self, app: ASGIApp, options: ServeOptions, token: Token) -> None:
        self._app, self._token, self._is_local = app, token, options.is_local
        machine = [] if self._is_local else [socket.gethostname(), f"{socket.gethostname()}.local"]
        self._names = {name.lower() for name in (options.host, *options.allow_hosts, *machine)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, message["headers"] = True, [*message["headers"], *_HEADERS]
            await send(message)

        try:
            await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            log.error("A request failed. %s", explain(error))
            if not started:
                await refusal(HTTPStatus.INTERNAL_SERVER_ERROR, explain(error))(
                    scope, receive, send_with_headers
                )

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_own(host):
            return refusal(
                HTTPStatus.FORBIDDEN, "This server does not have that name. Add --allow-host NAME."
            )
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(HTTPStatus.FORBIDDEN, "Another site's page may not call this server.")
        is_public = (scope["method"], scope["path"]) in _PUBLIC
        if not (is_public or self._token.matches(headers.get("authorization", ""))):
            text = "Send the header `Authorization: Bearer TOKEN`. `affkg serve` says where the token is."
            return refusal(HTTPStatus.UNAUTHORIZED, text, {"WWW-Authenticate": "Bearer"})
        if "transfer-encoding" in headers:
            return refusal(HTTPStatus.LENGTH_REQUIRED, "Send a Content-Length, and no chunks.")
        is_upload = scope["method"] == "PUT" and scope["path"].startswith("/api/uploads/")
        if not is_upload and int(headers.get("content-length", 0)) > LARGEST_BODY:
            text = f"A request may have {LARGEST_BODY >> 20} MiB. Send a larger file as an upload."
            return refusal(HTTPStatus.CONTENT_TOO_LARGE, text)
        return None

    def _is_own(self, host: str) -> bool:
        """Another site can point its own name at this machine, but cannot have an address for a name."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or is_loopback(name) or bool(ip_address(name) and not self._is_local)
        except ValueError:
            return False
