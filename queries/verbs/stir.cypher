// A tool went round and round inside a container.
// @says stirs[ {target}] with {object}
// @needs circling
// @condition a hand takes something round and round
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(thing)-[:SUBJECT_OF]->(round {relation: 'circling', calculus: 'motion'})
// @condition that is inside a container meanwhile
UNWIND [(round)<-[:INCLUDES]-()-[:INCLUDES]->(inside {relation: 'Cont'})-[:HAS_OBJECT]->(thing)
        WHERE inside.start_s + 0.5 < round.end_s AND round.start_s + 0.5 < inside.end_s | inside] AS evidence
WITH thing, round, evidence, [(vessel)-[:SUBJECT_OF]->(evidence) | vessel][0] AS target
RETURN thing.id AS entity, target.id AS target, [evidence.id, round.id] AS evidence, round.confidence AS confidence,
       CASE WHEN round.start_frame > evidence.start_frame THEN round.start_frame ELSE evidence.start_frame + 1 END
         AS start_frame,
       CASE WHEN round.end_frame < evidence.end_frame THEN round ELSE evidence END.end_frame AS end_frame
