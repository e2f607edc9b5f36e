// Something was seen resting on it.
MATCH (:Affkg {id: $video})-[:HAS_ENTITY]->(base)-[:SUBJECT_OF]->(evidence {relation: 'Sup', calculus: 'DiSR'})
      -[:HAS_OBJECT]->(load)
RETURN base.id AS entity, evidence.id AS evidence
