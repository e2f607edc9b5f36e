// A hand slid it nearer, on whatever it stood on.
// @needs pulls
// @condition a hand slides it 5 cm nearer
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(object)<-[:HAS_OBJECT]-(evidence {relation: 'pulls'})
RETURN object.id AS entity, evidence.id AS evidence
