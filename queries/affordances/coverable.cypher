// Something was set over it, or over its opening.
// @needs covers
// @condition something is set down over it, or over its opening
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(object)<-[:HAS_OBJECT]-(evidence {relation: 'covers'})
RETURN object.id AS entity, evidence.id AS evidence
