// Something was seen resting on it.
// @condition something rests on it
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(base)-[:SUBJECT_OF]->(evidence {relation: 'Sup', calculus: 'DiSR'})
      -[:HAS_OBJECT]->(load)
RETURN base.id AS entity, evidence.id AS evidence
