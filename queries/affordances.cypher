// What can this object do, and on what evidence?
// Rows with `same_as` are about the same physical object in another video.
// @param object: object - an object's name, id or category
// @param video: video = null - the video that it is in, by name or id
// @param videos: count = 20 - for each affordance and source, how many other videos to show
// @empty `affkg query entities --video NAME` lists a video's objects and their affordances.
CYPHER 5
// @include objects
CALL (object) {
  MATCH (object)-[:SAME_AS*0..]-(same:Affkg)
  WITH DISTINCT object, same
  WITH object, same ORDER BY same <> object, same.id
  UNWIND [(same)-[link:AFFORDS|DOES_NOT_AFFORD]->() | link] AS link
  WITH object, endNode(link) AS affordance, CASE type(link) WHEN 'AFFORDS' THEN link.source END AS source,
       collect(link) AS links
  WITH object, affordance, collect(links) AS sources
  WHERE affordance:Affkg AND all(links IN sources WHERE type(links[0]) = 'AFFORDS')
  UNWIND sources AS links
  UNWIND links[..toInteger($videos) + toInteger(startNode(links[0]) = object)] AS affords
  RETURN affords
}
WITH affords, startNode(affords) AS same, min(startNode(affords) <> object) AS same_as
WITH same, same_as, affords, [(home:Affkg)-[:HAS_ENTITY]->(same) | home.name][0] AS video
UNWIND coalesce(affords.evidence, [null]) AS evidence_id
OPTIONAL MATCH (evidence:Affkg {id: evidence_id})
USING INDEX SEEK evidence:Affkg(id)
RETURN same.name AS object, endNode(affords).name AS affordance, video,
       [(subject)-[:SUBJECT_OF]->(evidence)-[:HAS_OBJECT]->(target) |
        CASE subject WHEN same THEN target.name ELSE subject.name END][0] AS with,
       evidence.start_s AS start_s, evidence.end_s AS end_s, affords.source AS source, same.id AS id,
       affords.confidence AS confidence, same_as, same.category AS category
ORDER BY same_as, video, id, affordance, start_s, source, with
