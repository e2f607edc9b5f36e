// What can this object do, and on what evidence?
// Rows with `same_as` are about the same physical object in another video.
// @param object: object - an object's name or id
// @param video: video = null - the video that it is in, by name or id
// @empty `affkg query entities --video NAME` lists a video's objects and their affordances.
MATCH (named:Affkg)
USING INDEX SEEK named:Affkg(id) USING INDEX SEEK named:Affkg(name)
WHERE (named.id = coalesce($video, $object) OR named.name = coalesce($video, $object))
  AND (named:Video XOR $video IS NULL)
UNWIND [(named)-[:HAS_ENTITY]->(entity:Affkg) | entity] + named AS object
WITH object
WHERE 'Entity' IN labels(object) AND $object IN [object.id, object.name]
WITH object, COLLECT { MATCH (object)-[:SAME_AS*0..]-(same:Affkg) RETURN DISTINCT same } AS sightings
WITH object, sightings,
     COLLECT { UNWIND sightings AS same MATCH (same)-[:DOES_NOT_AFFORD]->(denied) RETURN denied } AS denied
UNWIND sightings AS same
WITH same, min(same <> object) AS same_as, collect(denied)[0] AS denied
UNWIND [(same)-[link:AFFORDS]->(to:Affkg) WHERE NOT to IN denied | link] AS affords
WITH same, same_as, affords, [(home:Affkg)-[:HAS_ENTITY]->(same) | home.name][0] AS video
UNWIND coalesce(affords.evidence, [null]) AS evidence_id
OPTIONAL MATCH (evidence:Affkg {id: evidence_id})
USING INDEX SEEK evidence:Affkg(id)
RETURN same.name AS object, endNode(affords).name AS affordance, video,
       [(subject)-[:SUBJECT_OF]->(evidence)-[:HAS_OBJECT]->(target) |
        CASE subject WHEN same THEN target.name ELSE subject.name END][0] AS with,
       evidence.start_s AS start_s, evidence.end_s AS end_s, affords.source AS source, same.id AS id,
       affords.confidence AS confidence, same_as
ORDER BY same_as, video, id, affordance, start_s, source, with
