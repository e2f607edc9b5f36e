// Not every node has an id of affkg's, so Neo4j's own numbers say what the links join.
MATCH (node) WHERE id(node) IN range($first, $first + $size - 1)
WITH node, labels(node) AS labels
WHERE 'Affkg' IN labels AND NOT ('Store' IN labels AND coalesce(node.id, '') IN ['store', 'store:commit'])
RETURN id(node), labels, properties(node),
       [(node)-[link]->(other) WHERE other:Affkg | [type(link), id(other), properties(link)]]
