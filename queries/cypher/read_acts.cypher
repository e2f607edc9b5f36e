// What the verbs' patterns matched in some videos.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
UNWIND [(video)-[:HAS_STEP]->(step:Affkg) | step] AS step
RETURN id AS video, step.key_start_frame AS start, step.key_end_frame AS end, step.verb AS verb,
       [(step)-[:ACTS_ON]->(thing:Affkg) | thing.id][0] AS thing,
       coalesce([(step)-[:TARGET]->(target:Affkg) | target.id][0], '') AS target,
       [(step)-[:EVIDENCE]->(episode:Affkg) | episode.id] AS evidence, step.confidence AS confidence
