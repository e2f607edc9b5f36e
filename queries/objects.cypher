// Objects that have an affordance, across videos, with the time of the first evidence
// @param affordance: affordance - such as can-contain
// @empty No stored video shows this affordance.
MATCH (:Affkg {id: 'affordance:' + $affordance})<-[affords:AFFORDS]-(object:Affkg)<-[:HAS_ENTITY]-(video:Affkg)
RETURN object.name AS object, video.name AS video, affords.start_s AS start_s, affords.end_s AS end_s,
       size(affords.evidence) AS times, affords.source AS source, object.id AS id
ORDER BY video, id, source
