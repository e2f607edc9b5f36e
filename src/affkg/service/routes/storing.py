"""Putting videos and labels into the graph, and taking them out."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from affkg.activity import Activity
from affkg.api.knowledge_base import KnowledgeBase
from affkg.api.viewing import find_video
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions
from affkg.service import tasks
from affkg.service.context import Served
from affkg.service.jobs import Job
from affkg.service.replies import JsonBody, calls, reply

router = APIRouter(tags=["storing"])


class InspectRequest(JsonBody):
    """A recording to describe."""

    path: str
    options: ReadOptions = ReadOptions()


class ExtractRequest(JsonBody):
    """A recording to analyse."""

    path: str
    options: ExtractOptions = ExtractOptions()
    overlay: bool = False
    """Draw what was seen into an MP4 film, which becomes the job's file."""


class IngestRequest(JsonBody):
    """Inputs to store."""

    paths: Annotated[list[str], Field(min_length=1)]
    """Recordings, activity files, or folders of them."""
    options: ExtractOptions = ExtractOptions()
    jobs: int | None = None
    """How many recordings to analyse at once."""
    again: bool = False
    """Analyse even what is stored from the same files and options."""
    overlay: bool = False
    """Draw what was seen into MP4 films, which become the job's file."""


class LabelRequest(JsonBody):
    """What to state about an object, a graphlet or a cluster."""

    target: str
    """Its id or its name."""
    name: str | None = None
    video: str | None = None
    iri: str | None = None
    node: str | None = None
    """A node of the robot's own, as LABEL:KEY=VALUE."""
    affords: tuple[str, ...] = ()
    not_affords: tuple[str, ...] = ()
    material: str | None = None
    shape: str | None = None
    forget: tuple[str, ...] = ()
    """Any of name, iri, node, material, shape, or an affordance's name."""


class RestoreRequest(JsonBody):
    """A backup to bring back."""

    path: str
    replace: bool = False
    """Allow it to take the place of a graph that is not empty."""


class RemovedVideo(BaseModel):
    """The video that was deleted."""

    id: str
    name: str


@router.post("/inspect", status_code=202, openapi_extra=calls("inspect"))
def inspect(body: InspectRequest, service: Served) -> Job:
    """Say what a recording holds."""
    path, options = service.folders.tree(body.path), service.folders.options(ExtractOptions(body.options))
    task = partial(tasks.inspect, path=path, options=options.read)
    return service.jobs.submit("inspect", f"Inspect {path.name}", task, "interactive")


@router.post("/extract", status_code=202, openapi_extra=calls("extract"))
def extract(body: ExtractRequest, service: Served) -> Job:
    """Turn a recording into an activity, which is the job's result. Nothing is stored."""
    path, options = service.folders.tree(body.path), service.extract_options(body.options)
    task = partial(tasks.extract, path=path, options=options, overlay=body.overlay)
    return service.jobs.submit("extract", f"Extract {path.name}", task)


@router.post("/ingest", status_code=202, openapi_extra=calls("ingest"))
def ingest(body: IngestRequest, service: Served) -> Job:
    """Store recordings and activity files. The result has a verdict for each; the job fails if all do."""
    paths, options = list(map(service.folders.tree, body.paths)), service.extract_options(body.options)
    task = partial(
        tasks.ingest, paths=paths, options=options, jobs=body.jobs, again=body.again, overlay=body.overlay
    )
    others = f" and {len(paths) - 1} more" if paths[1:] else ""
    return service.jobs.submit("ingest", f"Add {paths[0].name}{others}", task)


@router.post("/videos", response_model=dict[str, Any], openapi_extra=calls("ingest"))
def store_activity(activity: Activity, service: Served) -> Response:
    """Store an activity from a robot's own perception."""
    (outcome,) = service.kb.ingest(activity)
    service.sources.clear()
    return reply(outcome.stored)


@router.get("/videos/{video}/story", openapi_extra=calls("story"))
def get_story(video: str, service: Served) -> list[str]:
    """Say in words what happens in a video."""
    return service.kb.story(find_video(service.kb, video)["id"])


@router.delete("/videos/{video}", openapi_extra=calls("remove"))
def remove_video(video: str, service: Served) -> RemovedVideo:
    """Delete a video and all that came from it. Its recording stays."""
    id_, name = service.kb.remove(video)
    service.sources.clear()
    return RemovedVideo(id=id_, name=name)


@router.post("/labels", response_model=dict[str, Any], openapi_extra=calls("label"))
def label(body: LabelRequest, service: Served) -> Response:
    """Name an object, a graphlet or a cluster, or state facts about an object."""
    named = service.kb.label(**dict(body))
    service.sources.clear()
    return reply(named)


@router.post("/backup", status_code=202, openapi_extra=calls("backup"))
def backup(service: Served) -> Job:
    """Write the whole graph into the job's file."""
    task = partial(tasks.write, method=KnowledgeBase.backup, name="affkg.backup")
    return service.jobs.submit("backup", "Back up", task)


@router.post("/restore", status_code=202, openapi_extra=calls("restore"))
def restore(body: RestoreRequest, service: Served) -> Job:
    """Bring back the graph of a backup."""
    path = service.folders.path(body.path)
    method = partial(KnowledgeBase.restore, path=path, replace=body.replace)
    return service.jobs.submit("restore", f"Restore {path.name}", partial(tasks.call, method=method))
