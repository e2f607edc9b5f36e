"""The web page, and what only it reads."""

from functools import cache
from http import HTTPStatus
from importlib.resources import files

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from affkg.api import viewing
from affkg.service.context import Served
from affkg.service.replies import JsonBody, refusal, reply

router = APIRouter(include_in_schema=False)
data_router = APIRouter(prefix="/page", include_in_schema=False)

_SCRIPTS = (
    "client", "jobs", "files", "frames", "player", "editing", "review", "adding", "search", "catalogue",
    "manual", "start",
)  # fmt: skip


class LoginRequest(JsonBody):
    """The code from the address that the page was opened with."""

    code: str


@cache
def _page() -> str:
    folder = files("affkg.service") / "page"
    scripts = [(folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS]
    return "".join(viewing.page_html(scripts, (folder / "page.css").read_text(encoding="utf-8"), served=True))


@router.get("/")
def get_page() -> HTMLResponse:
    """The page's code. It holds nothing of the graph."""
    return HTMLResponse(_page())


@router.post("/login")
def log_in(body: LoginRequest, service: Served) -> Response:
    """Exchange a code for the token."""
    token = service.token.exchange(body.code)
    return reply({"token": token}) if token else refusal(HTTPStatus.UNAUTHORIZED, "This link has expired.")


@data_router.get("/index")
def get_index(service: Served) -> Response:
    """Every video with its entities, and the clusters."""
    return reply(viewing.index(service.kb))


@data_router.get("/videos/{video}")
def get_video_part(video: str, service: Served) -> Response:
    """All that the page shows of one video."""
    return reply(viewing.video_part(service.kb, video))


@data_router.get("/clusters")
def get_clusters_part(service: Served) -> Response:
    """The clusters' members and plots."""
    return reply(viewing.clusters_part(service.kb))
