"""The catalogue, search and Cypher."""

from functools import partial
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, JsonValue

from affkg.api.json_schemas import parameter_schema
from affkg.api.knowledge_base import KnowledgeBase
from affkg.errors import InputError
from affkg.service import tasks
from affkg.service.context import Served
from affkg.service.jobs import Job
from affkg.service.replies import JsonBody, calls, reply

if TYPE_CHECKING:
    from affkg.queries.parameters import Parameter

router = APIRouter(tags=["asking"])


class Answer(BaseModel):
    """Rows by column name, and what a person should know about them."""

    rows: list[dict[str, Any]]
    notes: list[str]


class ListedParameter(BaseModel):
    """A value that a named query takes."""

    name: str
    type: str
    required: bool
    default: Any
    help: str
    choices: list[str]


class ListedQuery(BaseModel):
    """A named query."""

    name: str
    title: str
    parameters: list[ListedParameter]
    cypher: str


class Catalogue(BaseModel):
    """The named queries. `problems` are those of the files in `folder` that cannot be used."""

    queries: list[ListedQuery]
    affordances: list[str]
    verbs: list[str]
    problems: list[str]
    folder: str


class CypherRequest(JsonBody):
    """A statement that only reads the graph."""

    statement: str
    parameters: dict[str, JsonValue] = Field(default_factory=dict)


class DeriveRequest(JsonBody):
    """What to take out first."""

    drop: tuple[str, ...] = ()
    """Affordances whose observations are removed."""


@router.get(
    "/queries",
    openapi_extra=calls(
        "queries", "find_query", "query_problems", "query_folder", "affordance_names", "verb_names"
    ),
)
def list_queries(service: Served) -> Catalogue:
    """List affkg's named queries and the workspace's."""
    kb = service.kb
    return Catalogue(
        queries=[ListedQuery.model_validate(query, from_attributes=True) for query in kb.queries().values()],
        affordances=kb.affordance_names(),
        verbs=kb.verb_names(),
        problems=kb.query_problems(),
        folder=str(kb.query_folder()),
    )


@router.get("/queries/{name}", response_model=Answer, openapi_extra=calls("query", "answer"))
def run_query(name: str, request: Request, service: Served) -> Response:
    """Run any named query, also one that was added after the server started."""
    given = request.query_params
    if len(given.multi_items()) > len(given):
        raise InputError("A parameter is given twice. Give each once.")
    return reply(service.queries.answer(name, given))


def _run_named(request: Request, service: Served) -> Response:
    return run_query(request.scope["path"].rpartition("/")[2], request, service)


def catalogue_router(kb: KnowledgeBase) -> APIRouter:
    """Return a route for each named query, so that the schema has its parameters."""
    catalogue = APIRouter(tags=["catalogue"])
    for query in kb.queries().values():
        catalogue.get(
            f"/queries/{query.name}",
            name=f"query_{query.name.replace('-', '_')}",
            description=query.title,
            response_model=Answer,
            openapi_extra={"parameters": list(map(_parameter_schema, query.parameters))},
        )(_run_named)
    return catalogue


def _parameter_schema(parameter: Parameter) -> dict[str, object]:
    return {
        "name": parameter.name,
        "in": "query",
        "required": parameter.required,
        "description": parameter.help,
        "schema": parameter_schema(parameter),
    }


@router.get("/videos/{video}/comparison/{other}", response_model=Answer, openapi_extra=calls("compare"))
def compare(video: str, other: str, service: Served) -> Response:
    """Align the steps of two takes of a task."""
    return reply({"rows": service.kb.compare(video, other), "notes": []})


@router.post("/cypher", response_model=Answer, openapi_extra=calls("cypher"))
def run_cypher(body: CypherRequest, service: Served) -> Response:
    """Run Cypher that reads the graph. It cannot write, load files or URLs, or call plug-ins."""
    return reply({"rows": service.queries.cypher(body.statement, body.parameters), "notes": []})


@router.post("/derive", status_code=202, openapi_extra=calls("derive"))
def derive(body: DeriveRequest, service: Served) -> Job:
    """Search the stored videos with the patterns that are new or changed."""
    method = partial(KnowledgeBase.derive, drop=body.drop)
    return service.jobs.submit("derive", "Derive", partial(tasks.call, method=method))
