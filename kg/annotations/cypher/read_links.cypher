// The links between a video's entities and other people's nodes.
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(entity:Affkg)-[link]-(node:!Affkg)
RETURN entity.id AS entity, elementId(link) AS id, type(link) AS type, endNode(link) = entity AS inward,
       elementId(node) AS node, properties(link) AS properties
