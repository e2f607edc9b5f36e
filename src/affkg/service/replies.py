"""Requests and replies as JSON, and errors as statuses."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from affkg.api.playing import SourceError
from affkg.api.serializing import to_json
from affkg.errors import (
    AffkgError,
    InputError,
    LimitError,
    NotAllowedError,
    StatementError,
)


class NotFoundError(InputError):
    """The server has no job, upload or stream with this id."""


_STATUSES = {
    NotFoundError: HTTPStatus.NOT_FOUND,
    NotAllowedError: HTTPStatus.FORBIDDEN,
    LimitError: HTTPStatus.CONTENT_TOO_LARGE,
    SourceError: HTTPStatus.CONFLICT,
    InputError: HTTPStatus.BAD_REQUEST,
    StatementError: HTTPStatus.BAD_REQUEST,
    AffkgError: HTTPStatus.SERVICE_UNAVAILABLE,
}


class JsonBody(BaseModel):
    """A request's body, in which a misspelt key is refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Refusal(BaseModel):
    """The cause and the remedy."""

    error: str


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": Refusal,
        "description": "400: bad input. 401: no token. 403: a file, statement, Host or Origin that is not "
        "allowed. 404: no such job, upload or stream. 409: the recording has moved. 413: past a limit.",
    },
    503: {"model": Refusal, "description": "Neo4j or a network cannot be had."},
}


def calls(*methods: str) -> dict[str, Any]:
    """Return the part of a route's schema that names its counterparts in the Python API."""
    return {"x-python": list(methods)}


def binary(media_type: str) -> dict[str, Any]:
    """Return the schema of a body that is a file."""
    return {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}


def reply(value: object) -> Response:
    """Return any of the API's answers as JSON, with no second pass to check it."""
    return Response(to_json(value), media_type="application/json")


def refusal(status: int, text: str, headers: Mapping[str, str] | None = None) -> Response:
    """Return an error's reply."""
    body = to_json({"error": text.encode(errors="backslashreplace").decode()})
    return Response(body, status, headers, "application/json")


def handle_errors(app: FastAPI) -> None:
    """Give every error the one form of `Refusal`."""

    @app.exception_handler(AffkgError)
    async def refuse(request: Request, error: AffkgError) -> Response:
        return refusal(next(code for kind, code in _STATUSES.items() if isinstance(error, kind)), str(error))

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        return refusal(HTTPStatus.BAD_REQUEST, f"{place:.200}: {fault['msg']}. See /api/openapi.json.")

    @app.exception_handler(HTTPException)
    async def refuse_route(request: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, f"{error.detail}. See /api/openapi.json.", error.headers)
