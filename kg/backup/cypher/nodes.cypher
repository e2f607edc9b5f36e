// Not every node has an id of affkg's, so Neo4j's own numbers say what the links join.
MATCH (node:Affkg)
WHERE NOT node:Store OR NOT coalesce(node.id, '') IN ['store', 'store:commit']
RETURN id(node), labels(node), properties(node),
       [(node)-[link]->(other) WHERE other:Affkg | [type(link), id(other), properties(link)]]
