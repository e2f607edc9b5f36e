// A video's objects, surfaces and body parts, with their affordances
// @param video: text - a video's name or id
// @empty `affkg query videos` lists the videos.
MATCH (video:Affkg:Video)
WHERE video.id = $video OR video.name = $video
MATCH (video)-[:HAS_ENTITY]->(entity:Affkg)
RETURN entity.name AS entity, entity.kind AS kind, entity.convexity AS convexity,
       COLLECT {
         MATCH (entity)-[:AFFORDS]->(affordance:Affkg) RETURN DISTINCT affordance.name AS name ORDER BY name
       } AS affordances,
       entity.first_frame AS first_frame, entity.box AS box, entity.id AS id
ORDER BY id
