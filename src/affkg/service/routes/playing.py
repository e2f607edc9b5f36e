"""A stored video's frames, read from its recording."""

import base64
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from affkg.api.knowledge_base import KnowledgeBase
from affkg.service import tasks
from affkg.service.context import Served
from affkg.service.jobs import Job
from affkg.service.replies import JsonBody, binary, calls, reply

router = APIRouter(prefix="/videos/{video}", tags=["playing"])

_MOST_FRAMES = 30
LongSide = Annotated[int, Query(ge=16, le=4096, description="Larger images are shrunk to so many pixels.")]


class OpenedSource(BaseModel):
    """A video's recording."""

    frames: list[int]
    """Those to play: the analysed ones."""
    colors: dict[str, tuple[int, int, int]]
    """Of each entity, by its id in the activity."""


class ClipFrame(BaseModel):
    """A bare frame as base64 JPEG, and the boxes in it as x0, y0, x1, y1 in its pixels."""

    frame: int
    jpeg: str
    boxes: dict[str, tuple[float, float, float, float]]


class RelocateRequest(JsonBody):
    """Where a recording is now."""

    path: str


@router.get("/source", openapi_extra=calls("open_source"))
def open_source(video: str, service: Served) -> OpenedSource:
    """Open a video's recording. It answers 409 if that has moved, and 403 if it may not be read."""
    playable = service.sources.get(video, fresh=True)
    colors = {id_: entry.color for id_, entry in playable.video.legend.items()}
    return OpenedSource(frames=playable.frames, colors=colors)


@router.put("/source", status_code=202, openapi_extra=calls("relocate"))
def relocate(video: str, body: RelocateRequest, service: Served) -> Job:
    """Store a recording's new path, once every frame there is found to be the same."""
    path = service.folders.path(body.path)
    method = partial(
        KnowledgeBase.relocate, video=video, path=service.sources.source(video, str(path)) or path
    )
    return service.jobs.submit(
        "relocate", f"Check {path.name}", partial(tasks.call, method=method), "interactive"
    )


@router.get("/frames/{frame}", response_class=Response, responses={200: binary("image/jpeg")})
def get_frame(
    video: str,
    frame: int,
    service: Served,
    drawn: bool = True,
    masks: bool = False,
    long_side: LongSide = 1280,
) -> Response:
    """Fetch one frame, `drawn` with names and with boxes, or `masks`, which take about a second."""
    found = service.sources.get(video).video.frame(frame, masks=masks and drawn, long_side=long_side)
    return Response(found.jpeg(drawn=drawn), media_type="image/jpeg")


@router.get("/frames/{frame}/outlines", response_model=dict[str, list[list[float]]])
def get_outlines(video: str, frame: int, service: Served) -> Response:
    """Fetch each entity's mask as polygons: x0, y0, x1, y1... in shares of the image's width and height."""
    return reply(service.sources.get(video).outlines(frame))


@router.get("/clip", response_model=list[ClipFrame])
def get_clip(
    video: str,
    start: int,
    end: int,
    service: Served,
    most: Annotated[int, Query(ge=1, le=_MOST_FRAMES)] = 10,
    long_side: LongSide = 640,
) -> Response:
    """Fetch up to `most` analysed frames, spread from `start` to `end`."""
    playable = service.sources.get(video)
    frames: list[dict[str, Any]] = [
        {"frame": each.index, "jpeg": base64.b64encode(each.jpeg(drawn=False)).decode(), "boxes": each.boxes}
        for each in playable.video.frames(playable.between(start, end, most), long_side=long_side)
    ]
    return reply(frames)
