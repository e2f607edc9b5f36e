"""Activities for tests, and views of a stored graph to compare."""

from benchmarks.activities import KINDS, PUT_IN, STACK, activity, chores, document
from benchmarks.fault_injection.state import everything

__all__ = [
    "KINDS",
    "PUT_IN",
    "STACK",
    "WRONG_SIZES",
    "activity",
    "affordances",
    "chores",
    "document",
    "everything",
    "snapshot",
]

WRONG_SIZES = """MATCH (c:Cluster)
WHERE c.size = 0 OR c.size <> COUNT { (c)<-[:PART_OF*0..]-()<-[:IN_CLUSTER]-(:Graphlet) } RETURN c"""


def snapshot(graph):
    """Return every node and link but the store's own node, in an order that depends only on content."""
    rows = graph.cypher(
        "MATCH (n) WHERE NOT n:Store "
        "RETURN labels(n) AS labels, n, [(n)-[link]->(other) | [link, other.id, other.relation]] AS links, "
        "[(other)-[:SUBJECT_OF|HAS_TRACK|HAS_JOINT]->(n) | other.id] AS owner"
    )
    return sorted(
        repr((sorted(r["labels"]), r["n"], sorted(map(repr, r["links"])), r["owner"])) for r in rows
    )


def affordances(graph):
    """Return the names of each entity's affordances, by the entity's name."""
    rows = graph.cypher("MATCH (e:Entity)-[:AFFORDS]->(a) RETURN e.name AS name, collect(a.name) AS found")
    return {row["name"]: set(row["found"]) for row in rows}
