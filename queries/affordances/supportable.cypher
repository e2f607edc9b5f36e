// It was seen resting on something.
// @condition it rests on something
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(base)-[:SUBJECT_OF]->(evidence {relation: 'Sup', calculus: 'DiSR'})
      -[:HAS_OBJECT]->(load)
RETURN load.id AS entity, evidence.id AS evidence
