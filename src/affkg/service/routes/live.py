"""Frames as a camera gives them."""

import io
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from affkg.errors import InputError
from affkg.service.context import Served
from affkg.service.replies import JsonBody, binary, calls, reply

router = APIRouter(prefix="/streams", tags=["live"])


class StreamRequest(JsonBody):
    """A camera."""

    intrinsics: Annotated[list[float], Field(min_length=4, max_length=9)]
    """Of the colour camera: fx, fy, cx, cy in pixels, or its 3x3 matrix by rows."""
    name: str = "live"
    fps: float | None = None
    """For frames that come with no time."""


@router.post("", status_code=201, openapi_extra=calls("live"))
def open_stream(body: StreamRequest, service: Served) -> dict[str, str]:
    """Start a stream, and answer with its `id` once the networks are loaded."""
    return {
        "id": service.streams.open(
            lambda: service.kb.live(body.intrinsics, body.name, fps=body.fps, **service.networks)
        )
    }


@router.get("", response_model=dict[str, dict[str, Any]])
def list_streams(service: Served) -> Response:
    """Give the status of each open stream, by its id."""
    return reply({id_: stream.status() for id_, stream in service.streams.all().items()})


@router.post(
    "/{stream}/frames",
    response_model=dict[str, Any],
    openapi_extra={"requestBody": binary("application/octet-stream")},
)
async def add_frame(stream: str, request: Request, service: Served, time_s: float | None = None) -> Response:
    """Add a pair, and answer with the status. The body is two `numpy.save`s, one after the other.

    The first is the colour: (height, width, 3), uint8, RGB. The second is the aligned depth: (height, width),
    integers in millimetres or floats in metres.
    """
    found, body = service.streams.get(stream, for_frame=True), io.BytesIO(await request.body())
    try:
        color, depth = (np.lib.format.read_array(body, allow_pickle=False) for _ in range(2))
    except Exception as error:  # a damaged header fails in many ways
        raise InputError(
            f"The body is not two .npy arrays: {error}. Save the colour, then the depth."
        ) from error
    await run_in_threadpool(found.add, color, depth, time_s)
    return reply(found.status())


@router.get("/{stream}", response_model=dict[str, Any])
def get_stream(stream: str, service: Served) -> Response:
    """Say how many frames were received, analysed and dropped, and how far the answers lag."""
    return reply(service.streams.get(stream).status())


@router.post("/{stream}/flush", response_model=dict[str, Any])
def flush_stream(stream: str, service: Served) -> Response:
    """Wait until all that was added is in the graph."""
    return reply(service.streams.get(stream).flush())


@router.delete("/{stream}", response_model=dict[str, Any])
def close_stream(stream: str, service: Served) -> Response:
    """Store the rest, and end the stream."""
    return reply(service.streams.end(stream))
