// It was tilted with its mouth above an open container, and not put into that.
// @needs tilted
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(source)-[:SUBJECT_OF]->(evidence {relation: 'above', calculus: 'transit'})
WITH source, evidence, [(evidence)-[:HAS_OBJECT]->(below) | below][0] AS receiver
// A bottle's opening does not show, so whatever stands tall and is no stick may be a vessel.
WHERE receiver.convexity = 'concave'
  AND (source.convexity = 'concave' OR (source.size[2] > 1.15 * source.size[0] AND source.size[1] > 0.04))
WITH source, receiver, evidence, [(evidence)<-[:INCLUDES]-()-[:INCLUDES]->(other) | other] AS others
WHERE none(put IN others WHERE put.relation = 'Cont' AND evidence.start_s <= put.start_s <= evidence.end_s + 1
           AND [(put)-[:HAS_OBJECT]->(one) | one] = [source])
UNWIND [tilt IN others WHERE tilt.relation = 'tilted'
        AND tilt.start_s + 0.25 < evidence.end_s AND evidence.start_s + 0.25 < tilt.end_s
        AND [(one)-[:SUBJECT_OF]->(tilt) | one] = [source]] AS tilt
RETURN source.id AS entity, evidence.id AS evidence, tilt.confidence AS confidence
