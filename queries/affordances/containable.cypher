// It was seen inside something.
MATCH (:Affkg {id: $video})-[:HAS_ENTITY]->(container)-[:SUBJECT_OF]->(evidence {relation: 'Cont', calculus: 'DiSR'})
      -[:HAS_OBJECT]->(content)
RETURN content.id AS entity, evidence.id AS evidence
