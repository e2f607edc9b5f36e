// It flew as a hand let go of it.
// @needs flying
// @condition it flies
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(object)-[:SUBJECT_OF]->(flight {relation: 'flying', calculus: 'motion'})
// @condition a hand lets go of it as it starts to fly
UNWIND [(flight)<-[:INCLUDES]-()-[:INCLUDES]->(grip {relation: 'C'})-[:HAS_OBJECT]->(object)
        WHERE grip.start_s < flight.start_s AND flight.start_s - 0.5 <= grip.end_s <= flight.end_s
          AND [(part)-[:SUBJECT_OF]->(grip) | part.kind] = ['hand'] | grip] AS evidence
RETURN object.id AS entity, evidence.id AS evidence, flight.confidence AS confidence
