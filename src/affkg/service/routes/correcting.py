"""Corrections to what was observed."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from pydantic import Field

from affkg.api.knowledge_base import KnowledgeBase
from affkg.api.playing import SourceError
from affkg.kg.corrections.results import Corrected, Correction
from affkg.service import tasks
from affkg.service.context import Served
from affkg.service.jobs import Job
from affkg.service.replies import JsonBody, calls, reply

router = APIRouter(tags=["correcting"])


def _corrected_kb(service: Served) -> Iterator[KnowledgeBase]:
    yield service.kb
    service.sources.clear()


Correcting = Annotated[KnowledgeBase, Depends(_corrected_kb, scope="function")]


class ObjectRequest(JsonBody):
    """Where a missed object is: a frame or a time, and a box or a point in the video's pixels."""

    frame: int | None = None
    time_s: float | None = None
    box: tuple[float, float, float, float] | None = None
    point: tuple[float, float] | None = None
    name: str | None = None
    as_played: bool = False
    """The pixels are those of a frame from this server, in which the lens's distortion is undone."""


class MergeRequest(JsonBody):
    """Entities, by name or id, that are one thing."""

    keep: str
    others: Annotated[list[str], Field(min_length=1)]


class EpisodeRequest(JsonBody):
    """An episode's terms. Each end is a frame or a time, and both are included."""

    subject: str | None = None
    relation: str | None = None
    """Its name, such as Cont, or its words, such as contains."""
    object: str | None = None
    start_frame: int | None = None
    end_frame: int | None = None
    start_s: float | None = None
    end_s: float | None = None


class NewEpisodeRequest(EpisodeRequest):
    """An episode to add. An end that is left out is the video's."""

    subject: str
    relation: str


@router.post("/videos/{video}/entities", status_code=202, openapi_extra=calls("add_object"))
def add_object(video: str, body: ObjectRequest, service: Served) -> Job:
    """Track an object that was missed through the whole video."""
    if not (source := service.sources.source(video)):
        raise SourceError(f"The graph knows no recording of the video {video!r}. Give its path first.")
    where = body.model_dump(exclude={"as_played"})
    if body.as_played:
        recorded = service.sources.get(video).video.recording.recorded_box
        where["box"] = body.box and recorded(body.box)
        where["point"] = body.point and recorded((*body.point, *body.point))[:2]
    method = partial(KnowledgeBase.add_object, video=video, source=source, **service.networks, **where)
    title = f"Track {body.name or 'an object'}"
    return service.jobs.submit("add_object", title, partial(tasks.call, method=method), "interactive")


@router.post("/videos/{video}/merges", openapi_extra=calls("merge_entities"))
def merge_entities(video: str, body: MergeRequest, kb: Correcting) -> Corrected:
    """Make several entities one."""
    return kb.merge_entities(video, body.keep, *body.others)


@router.delete("/videos/{video}/entities/{entity:path}", openapi_extra=calls("delete_entities"))
def delete_entity(video: str, entity: str, kb: Correcting) -> Corrected:
    """Delete an entity, by its name or id, with its episodes."""
    return kb.delete_entities(video, entity)


@router.post("/videos/{video}/episodes", openapi_extra=calls("add_episode"))
def add_episode(video: str, body: NewEpisodeRequest, kb: Correcting) -> Corrected:
    """State that a relation held."""
    return kb.add_episode(video, **dict(body))


@router.patch("/videos/{video}/episodes/{episode}", openapi_extra=calls("change_episode"))
def change_episode(video: str, episode: str, body: EpisodeRequest, kb: Correcting) -> Corrected:
    """Change the episode with this id. What is left out stays, so `{}` confirms a doubtful one."""
    return kb.change_episode(video, episode, **dict(body))


@router.delete("/videos/{video}/episodes/{episode}", openapi_extra=calls("delete_episode"))
def delete_episode(video: str, episode: str, kb: Correcting) -> Corrected:
    """Delete the episode with this id."""
    return kb.delete_episode(video, episode)


@router.get("/corrections", openapi_extra=calls("corrections"))
def list_corrections(service: Served, video: str | None = None) -> list[Correction]:
    """List a video's corrections, or all, oldest first."""
    return service.kb.corrections(video)


@router.delete("/videos/{video}/corrections/{correction}", openapi_extra=calls("undo_correction"))
def undo_correction(video: str, correction: str, kb: Correcting) -> Corrected:
    """Undo the correction with this id."""
    return kb.undo_correction(video, correction)


@router.get(
    "/videos/{video}/observed", response_model=dict[str, Any], openapi_extra=calls("observed_activity")
)
def get_observed_activity(video: str, service: Served) -> Response:
    """Fetch a video's activity as it was before any correction."""
    return Response(service.kb.observed_activity(video).model_dump_json(), media_type="application/json")


@router.get("/videos/{video}/explanation", response_model=dict[str, Any], openapi_extra=calls("explain"))
def explain(video: str, name: str, service: Served, entity: str | None = None) -> Response:
    """Say which condition of the affordance or verb `name` failed."""
    return reply(service.kb.explain(video, name, entity))
