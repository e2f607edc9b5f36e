// Someone sat on it.
// @needs sits
// @condition someone sits on it
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(object)<-[:HAS_OBJECT]-(evidence {relation: 'sits'})
RETURN object.id AS entity, evidence.id AS evidence
