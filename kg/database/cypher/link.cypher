MATCH (entity:Affkg {id: $entity})
MATCH (node) WHERE elementId(node) = $link.node
WITH CASE WHEN $link.outgoing THEN entity ELSE node END AS start,
     CASE WHEN $link.outgoing THEN node ELSE entity END AS end
CREATE (start)-[link:`TYPE`]->(end)
SET link = $link.properties
