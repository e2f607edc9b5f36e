MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(entity)
RETURN entity.id AS id, entity.name AS name, entity.category AS category, entity.kind AS kind,
       entity.first_frame AS first_frame, entity.last_frame AS last_frame
ORDER BY id
