// Something was seen inside it.
MATCH (:Affkg {id: $video})-[:HAS_ENTITY]->(container)-[:SUBJECT_OF]->(evidence {relation: 'Cont', calculus: 'DiSR'})
      -[:HAS_OBJECT]->(content)
RETURN container.id AS entity, evidence.id AS evidence
