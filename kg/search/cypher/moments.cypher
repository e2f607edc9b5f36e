// These entities in their order, with when they are seen and the steps that they take part in.
UNWIND $ids AS id
MATCH (entity:Affkg {id: id})
USING INDEX SEEK entity:Affkg(id)
WITH entity, [(home:Affkg)-[:HAS_ENTITY]->(entity) | home][0] AS video
RETURN entity.name AS object, entity.category AS category, video.name AS video,
       coalesce(video.times[entity.first_frame], entity.first_frame / video.fps) AS start_s,
       coalesce(video.times[entity.last_frame], entity.last_frame / video.fps) AS end_s,
       COLLECT {
         UNWIND [(entity)<-[:ACTS_ON|TARGET]-(step) WHERE step.verb IS NOT NULL | step] AS step
         WITH step ORDER BY step.index
         RETURN step {.verb, .start_s, .end_s}
       } AS steps, entity.id AS id, video.id AS video_id
