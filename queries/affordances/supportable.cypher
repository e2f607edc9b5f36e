// It was seen resting on something.
MATCH (:Affkg {id: $video})-[:HAS_ENTITY]->(base)-[:SUBJECT_OF]->(evidence {relation: 'Sup', calculus: 'DiSR'})
      -[:HAS_OBJECT]->(load)
RETURN load.id AS entity, evidence.id AS evidence
