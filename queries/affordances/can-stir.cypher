// It went round and round inside a container.
// @needs circling
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(tool)-[:SUBJECT_OF]->(round {relation: 'circling', calculus: 'motion'})
UNWIND [(round)<-[:INCLUDES]-()-[:INCLUDES]->(inside {relation: 'Cont'})-[:HAS_OBJECT]->(tool)
        WHERE inside.start_s + 0.5 < round.end_s AND round.start_s + 0.5 < inside.end_s | inside] AS evidence
RETURN tool.id AS entity, evidence.id AS evidence, round.confidence AS confidence
