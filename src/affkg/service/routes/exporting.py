"""The graph in other formats."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Field

from affkg.api.knowledge_base import KnowledgeBase
from affkg.api.viewing import find_video
from affkg.service import tasks
from affkg.service.context import Served
from affkg.service.jobs import Job
from affkg.service.replies import JsonBody, calls, reply

router = APIRouter(tags=["exporting"])


class ExportRequest(JsonBody):
    """What to export."""

    suffix: Annotated[str, Field(pattern=r"^[a-z0-9]{0,10}$")] = ""
    """That of the format's files, such as ttl, graphml, csv, pddl. With none, a folder of activity files."""
    videos: tuple[str, ...] = ()
    """Their names or ids. By default, all."""
    table: str | None = None
    base: str | None = None


class DatasetRequest(JsonBody):
    """The segments to cut out of their recordings."""

    query: str
    """The name of a query whose rows have a video, and times or frames."""
    parameters: dict[str, str | int | float | bool] = Field(default_factory=dict)
    margin_s: float = 0
    every: int = 1
    images: bool = True
    masks: bool = True


class ReportRequest(JsonBody):
    """What to report on."""

    videos: tuple[str, ...] = ()
    key_frames: bool = True


@router.post("/export", status_code=202, openapi_extra=calls("export", "networkx", "embeddings"))
def export(body: ExportRequest, service: Served) -> Job:
    """Write videos into the job's file."""
    name = f"affkg.{body.suffix}".rstrip(".")
    method = partial(KnowledgeBase.export, **body.model_dump(exclude={"suffix"}))
    return service.jobs.submit("export", f"Export {name}", partial(tasks.write, method=method, name=name))


@router.post("/dataset", status_code=202, openapi_extra=calls("export_dataset"))
def export_dataset(body: DatasetRequest, service: Served) -> Job:
    """Cut what a query finds out of the recordings, into the job's file."""
    service.kb.find_query(body.query).bind(**body.parameters)
    choices = body.model_dump(exclude={"query", "parameters"}) | service.networks
    method = partial(KnowledgeBase.export_dataset, **choices)
    task = partial(tasks.export_dataset, method=method, query=body.query, values=body.parameters)
    return service.jobs.submit("dataset", f"Cut a data set of {body.query}", task)


@router.get("/videos/{video}/activity", response_model=dict[str, Any], openapi_extra=calls("activities"))
def get_activity(video: str, service: Served) -> Response:
    """Fetch a video as an activity file."""
    (activity,) = service.kb.activities([find_video(service.kb, video)["id"]])
    return Response(activity.model_dump_json(), media_type="application/json")


@router.post("/report", status_code=202, openapi_extra=calls("report"))
def report(body: ReportRequest, service: Served) -> Job:
    """Write a web page that needs no server into the job's file."""
    task = partial(tasks.write, method=partial(KnowledgeBase.report, **dict(body)), name="affkg-report.html")
    return service.jobs.submit("report", "Write the report", task)


@router.post("/browser", response_model=dict[str, Any], openapi_extra=calls("browser"))
def prepare_browser(service: Served) -> Response:
    """Prepare Neo4j Browser, and give its address on the server's machine."""
    return reply(service.kb.browser(launch=False))
