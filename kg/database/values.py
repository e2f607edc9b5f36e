"""The driver's values as plain ones."""

import neo4j

from affkg.kg.database.transaction import SCALARS


def plain(value: object) -> object:
    """Make a node a dict of its properties, a relationship the same with `type`, and a path a list."""
    if type(value) in SCALARS:
        return value
    match value:
        case dict():
            return {key: plain(item) for key, item in value.items()}
        case list():
            return [plain(item) for item in value]
        case neo4j.graph.Path():
            steps = zip(value.relationships, value.nodes[1:], strict=True)
            return plain([value.start_node, *(element for step in steps for element in step)])
        case neo4j.graph.Relationship():
            return plain({"type": value.type, **dict(sorted(value.items()))})
        case neo4j.graph.Node():
            return {
                key: f"[{len(item)} bytes]" if isinstance(item, bytes) else plain(item)
                for key, item in sorted(value.items())
            }
        case neo4j.time.Duration() | neo4j.time.Date() | neo4j.time.Time() | neo4j.time.DateTime():
            return value.iso_format()
    return value
