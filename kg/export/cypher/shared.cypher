// Shapes, clusters and affordances, with the links that leave them.
UNWIND $ids AS id
MATCH (node:Affkg {id: id})
USING INDEX SEEK node:Affkg(id)
RETURN [label IN labels(node) WHERE label IN $labels][0] AS label, node {.*, vector: null} AS properties,
       [(node)-[link]->(other:Affkg) WHERE any(kind IN labels(other) WHERE kind IN $labels) |
        [type(link), other.id, properties(link)]] AS links
