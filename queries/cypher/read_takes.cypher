// The steps of each video with a name or id. `same` is the least id among the sightings of a physical thing.
MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
RETURN video.id AS id,
       COLLECT {
         UNWIND [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] AS entity
         MATCH (entity)-[:SAME_AS*0..]-(same:Affkg)
         WITH DISTINCT entity, same
         WITH entity, min(same.id) AS least
         RETURN entity {.id, .name, .kind, .category, same: least}
       } AS entities,
       COLLECT {
         UNWIND [(video)-[:HAS_STEP]->(step:Affkg) | step] AS step
         RETURN step {.index, .verb, .start_s, .end_s, object: [(step)-[:ACTS_ON]->(thing) | thing.id][0],
                      target: [(step)-[:TARGET]->(target) | target.id][0]}
         ORDER BY step.index
       } AS steps
