"""The tools that ask the graph."""

from functools import partial
from typing import Annotated

from pydantic import Field, JsonValue

from affkg.agents.options import AgentOptions
from affkg.agents.schema import describe_graph
from affkg.agents.tools import AgentTool
from affkg.api.json_schemas import parameter_schema
from affkg.api.knowledge_base import KnowledgeBase
from affkg.api.limits import LimitedQueries
from affkg.kg import ids

VideoName = Annotated[str, Field(description="A video's name or id, as query_videos lists them.")]
EntityName = Annotated[str, Field(description="An entity's name, id or category.")]
_LONGEST_TOOL_NAME = 64
"""Clients refuse a server's whole list for one name that is longer, or not ASCII."""


def catalogue_tools(kb: KnowledgeBase, limited: LimitedQueries) -> list[AgentTool]:
    """Return a tool for each named query, affkg's and the user's, as the files are now."""
    tools = []
    for query in kb.queries().values():
        name = f"query_{query.name.replace('-', '_')}"
        if not name.isascii() or len(name) > _LONGEST_TOOL_NAME:
            name = f"query_{ids.digest(query.name)}"
        schema = {
            "type": "object",
            "properties": {one.name: parameter_schema(one) for one in query.parameters},
            "required": [one.name for one in query.parameters if one.required],
            "additionalProperties": False,
        }
        tools.append(AgentTool(name, query.title or query.name, schema, partial(limited.answer, query.name)))
    return tools


def reading_tools(kb: KnowledgeBase, limited: LimitedQueries, options: AgentOptions) -> list[AgentTool]:
    """Return the tools that read the graph, beside the catalogue."""

    def search(
        text: Annotated[str, Field(description="Such as 'red mug' or 'pouring into a bowl'.")],
        video: VideoName | None = None,
        limit: Annotated[int, Field(ge=1, le=limited.rows)] = min(10, limited.rows),
    ) -> object:
        """Find the objects and moments that match words, by their looks and by what is done with them."""
        return {"rows": kb.search(text, video=video, limit=limit, models=options.models)}

    def schema() -> object:
        """List the graph's labels, properties, relationships and vocabulary. Read it before cypher."""
        return describe_graph(kb)

    def cypher(
        statement: Annotated[str, Field(description="One statement. Write values as $parameters.")],
        parameters: dict[str, JsonValue] | None = None,
    ) -> object:
        """Run Cypher that only reads the graph, where no query_ tool fits. Rows and time are limited."""
        return {"rows": limited.cypher(statement, parameters)}

    def explain(
        video: VideoName,
        name: Annotated[str, Field(description="An affordance such as pourable, or a verb such as pour.")],
        entity: EntityName | None = None,
    ) -> object:
        """Say why an affordance or a step was not found in a video: which of its conditions failed."""
        return kb.explain(video, name, entity)

    def corrections(video: VideoName | None = None) -> object:
        """List the corrections that were made to a video, or to all, and whether each still fits."""
        return {"rows": kb.corrections(video)}

    return [AgentTool.of(function) for function in (search, schema, cypher, explain, corrections)]
