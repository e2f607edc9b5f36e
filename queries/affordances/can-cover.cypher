// It was set over something, or over an opening.
// @needs covers
// @condition it is set down over something, or over an opening
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(cover)-[:SUBJECT_OF]->(evidence {relation: 'covers', calculus: 'transit'})
RETURN cover.id AS entity, evidence.id AS evidence
