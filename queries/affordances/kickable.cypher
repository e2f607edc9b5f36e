// A foot sent it off along the floor.
// @needs kicks
// @condition a foot sends it off along the floor
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(object)<-[:HAS_OBJECT]-(evidence {relation: 'kicks'})
RETURN object.id AS entity, evidence.id AS evidence
