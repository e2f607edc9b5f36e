"""Search by words, and the categories that objects are given."""

from functools import partial

from fastapi import APIRouter, Response

from affkg.api.knowledge_base import KnowledgeBase
from affkg.service import tasks
from affkg.service.context import Served
from affkg.service.jobs import Job
from affkg.service.replies import JsonBody, calls, reply
from affkg.service.routes.asking import Answer

router = APIRouter(tags=["searching"])


class CategoriesRequest(JsonBody):
    """Further categories."""

    file: str | None = None
    """The path of a list of them. By default, the workspace's."""


@router.get("/search", response_model=Answer, openapi_extra=calls("search"))
def search(text: str, service: Served, video: str | None = None, limit: int = 10) -> Response:
    """Find the objects that best match some words, with their moments."""
    rows = service.kb.search(text, video=video, limit=limit, models=service.options.models)
    return reply({"rows": rows, "notes": []})


@router.get("/categories", response_model=Answer, openapi_extra=calls("categories", "categories_file"))
def list_categories(service: Served, file: str | None = None) -> Response:
    """List the categories that objects can get: affkg's, and those in `file` or the workspace's."""
    rows = service.kb.categories(service.folders.path(file) if file else None)
    return reply({"rows": rows, "notes": [f"Your own categories go in {service.kb.categories_file()}"]})


@router.post("/categories", status_code=202, openapi_extra=calls("update_categories"))
def update_categories(body: CategoriesRequest, service: Served) -> Job:
    """Choose the stored objects' categories anew. No recording is read."""
    file = service.folders.path(body.file) if body.file else None
    method = partial(KnowledgeBase.update_categories, file=file, models=service.options.models)
    return service.jobs.submit("categories", "Update the categories", partial(tasks.call, method=method))
