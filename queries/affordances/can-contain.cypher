// Something was seen inside it.
// @condition something is inside it
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(container)-[:SUBJECT_OF]->(evidence {relation: 'Cont', calculus: 'DiSR'})
      -[:HAS_OBJECT]->(content)
RETURN container.id AS entity, evidence.id AS evidence
