"""The whole state of a graph, for telling whether a fault changed it."""

import hashlib

_NODES = """MATCH (n) WHERE NOT n:Store
RETURN elementId(n) AS at, labels(n) AS labels, properties(n) AS values,
  [(n)-[link]-(other) | [elementId(other), type(link), startNode(link) = n, properties(link)]] AS links"""


def everything(graph):
    """Digest each node but affkg's bookkeeping, with its bytes, its links and their other ends."""
    rows = graph.cypher(_NODES)
    nodes = {row["at"]: repr((sorted(row["labels"]), sorted(row["values"].items()))) for row in rows}
    digests = {at: hashlib.sha256(text.encode()).hexdigest()[:8] for at, text in nodes.items()}

    def links(row):
        return sorted(
            repr((digests[at], kind, outgoing, sorted(values.items())))
            for at, kind, outgoing, values in row["links"]
        )

    return sorted(f"{nodes[row['at']][:120]} {digests[row['at']]} {links(row)}" for row in rows)
