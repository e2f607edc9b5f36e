"""The parameters of named queries in JSON Schema, for clients that are told their types."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from affkg.queries.parameters import Parameter

_JSON_TYPES = {
    "boolean": "boolean",
    "count": "integer",
    "integer": "integer",
    "number": "number",
    "seconds": "number",
}


def parameter_schema(parameter: Parameter) -> dict[str, object]:
    """Return a parameter's `type` and `description`, with any `enum` and `default`."""
    schema: dict[str, object] = {"type": _JSON_TYPES.get(parameter.type, "string")}
    schema |= {"enum": parameter.choices} if "|" in parameter.type else {}
    schema |= {} if parameter.default is None else {"default": parameter.default}
    return schema | {"description": parameter.help}
