"""A tool: its description for the agent, and the function that answers it."""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mcp import types
from pydantic import ConfigDict, ValidationError, create_model

from affkg.activity.file import first_fault
from affkg.api.serializing import to_json
from affkg.errors import InputError, LimitError

LONGEST_ANSWER = 200_000
"""In characters: about 50,000 tokens. One entity with its vectors has 25,000."""


@dataclass(frozen=True)
class AgentTool:
    """`run` takes the arguments, and returns a dict or a dataclass, or else a whole result."""

    name: str
    description: str
    schema: dict[str, Any]
    run: Callable[[Mapping[str, Any]], object]
    writes: bool = False

    @classmethod
    def of(cls, function: Callable[..., object], *, writes: bool = False) -> AgentTool:
        """Make a tool of a function's name, docstring and annotated parameters."""
        fields: dict[str, Any] = {
            name: (one.annotation, ... if one.default is one.empty else one.default)
            for name, one in inspect.signature(function).parameters.items()
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False)
        model = create_model(function.__name__, __config__=config, **fields)

        def run(arguments: Mapping[str, Any]) -> object:
            try:
                checked = model.model_validate(arguments)
            except ValidationError as error:
                raise InputError(f"{first_fault(error)}. The arguments are: {', '.join(fields)}.") from error
            return function(**dict(checked))

        return cls(function.__name__, inspect.getdoc(function) or "", model.model_json_schema(), run, writes)

    def listing(self) -> types.Tool:
        """Return what a client is told of it."""
        hints = types.ToolAnnotations(read_only_hint=not self.writes, open_world_hint=False)
        return types.Tool(
            name=self.name, description=self.description, input_schema=self.schema, annotations=hints
        )

    def call(self, arguments: Mapping[str, Any]) -> types.CallToolResult:
        """Run it, and return its answer both as JSON text and as structured content. Raises `AffkgError`."""
        answer = self.run(arguments)
        return answer if isinstance(answer, types.CallToolResult) else json_result(answer)


def json_result(answer: object) -> types.CallToolResult:
    """Return a dict or a dataclass as a tool's result. Raises `LimitError` if it is too long."""
    text = to_json(answer).decode()
    if len(text) > LONGEST_ANSWER:
        raise LimitError(
            f"The answer has {len(text):,} characters, over the limit of {LONGEST_ANSWER:,}. Ask for fewer "
            "rows, or return properties and not whole nodes, some of which hold vectors or pictures."
        )
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=json.loads(text))
