MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->()<-[:ABOUT]-(graphlet:Affkg)-[:HAS_SHAPE]->(shape:Affkg)
DETACH DELETE graphlet
RETURN DISTINCT shape.id AS id
