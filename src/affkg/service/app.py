"""The routes, as one ASGI application."""

from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer

from affkg.service.context import Service
from affkg.service.guard import Guard
from affkg.service.options import LARGEST_BODY
from affkg.service.replies import REFUSALS, handle_errors
from affkg.service.routes import (
    asking,
    correcting,
    exporting,
    files,
    jobs,
    learning,
    live,
    page,
    playing,
    searching,
    storing,
)

_DESCRIPTION = """Every request needs the header `Authorization: Bearer TOKEN`.

Long work answers 202 with a job. Ask for it until it is `done`, `failed` or `cancelled`.

A path is one on the server, under a folder that it was started with or in an upload.
A video is its id or its name.

Limits: {rows:,} rows and {seconds:g} s for a query, {upload:g} GiB for an upload,
{body} MiB for any other request."""


def create_app(service: Service) -> FastAPI:
    """Return the application. Its documentation is a view of the page, as FastAPI's own is fetched."""
    options = service.options
    app = FastAPI(
        title="affkg",
        version=version("affkg"),
        description=_DESCRIPTION.format(
            rows=options.max_rows, seconds=options.max_query_s, upload=options.max_upload_gib,
            body=LARGEST_BODY >> 20
        ),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )  # fmt: skip
    app.state.service = service
    app.add_middleware(Guard, options, service.token)
    handle_errors(app)
    # This puts the token in the schema. The guard has checked it before.
    api = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))], responses=REFUSALS)
    api.include_router(asking.catalogue_router(service.kb))
    for module in (asking, searching, storing, correcting, playing, live, learning, exporting, jobs, files):
        api.include_router(module.router)
    api.include_router(page.data_router)
    app.include_router(api)
    app.include_router(page.router)
    return app
