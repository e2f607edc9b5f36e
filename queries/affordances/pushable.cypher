// A hand slid it away, on whatever it stood on.
// @needs pushes
// @condition a hand slides it 5 cm away
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(object)<-[:HAS_OBJECT]-(evidence {relation: 'pushes'})
RETURN object.id AS entity, evidence.id AS evidence
