// An object's affordances, with each piece of evidence
// @param object: text - an object's name or id
// @param video: text = null - only in the video with this name or id
// @empty `affkg query entities --video NAME` lists a video's objects and their affordances.
MATCH (object:Affkg:Entity)
WHERE object.id = $object OR object.name = $object
MATCH (video:Affkg)-[:HAS_ENTITY]->(object)-[affords:AFFORDS]->(affordance:Affkg)
WHERE $video IS NULL OR $video IN [video.id, video.name]
UNWIND coalesce(affords.evidence, [null]) AS evidence_id
OPTIONAL MATCH (evidence:Affkg {id: evidence_id})
RETURN object.name AS object, affordance.name AS affordance, video.name AS video,
       [(subject:Affkg)-[:SUBJECT_OF]->(evidence)-[:HAS_OBJECT]->(target) |
        CASE subject WHEN object THEN target.name ELSE subject.name END][0] AS with,
       evidence.start_s AS start_s, evidence.end_s AS end_s, affords.source AS source, object.id AS id
ORDER BY video, id, affordance, start_s
