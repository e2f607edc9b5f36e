// A vessel was tilted with its mouth above another, and not put into that.
// @says pours {object}[ into {target}]
// @needs tilted
// @condition one thing is held above another
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(thing)-[:SUBJECT_OF]->(evidence {relation: 'above', calculus: 'transit'})
WITH thing, evidence, [(evidence)-[:HAS_OBJECT]->(below) | below][0] AS target
// A bottle's opening does not show, nor a cup's from the side, so whatever stands tall may be a vessel.
// @condition the upper one is a vessel: open, or tall and no stick
WHERE (thing.convexity = 'concave' OR (thing.size[2] > 1.15 * sqrt(thing.size[0] * thing.size[1]) AND thing.size[1] > 0.04))
  AND [(thing)-[:PART_OF]->(whole:Affkg) | whole] = []
// @condition the lower one is open, or it is tall and the other stays above it for a second
  AND (target.convexity = 'concave'
       OR (target.size[2] > 1.15 * sqrt(target.size[0] * target.size[1]) AND target.size[1] > 0.04 AND evidence.end_s - evidence.start_s >= 1))
WITH thing, target, evidence, [(evidence)<-[:INCLUDES]-()-[:INCLUDES]->(other) | other] AS others
// @condition the upper one is not put into or onto the lower
WHERE none(put IN others WHERE evidence.start_s <= put.start_s <= evidence.end_s + 1
           AND (put.relation = 'Cont' OR (put.relation = 'Sup' AND target.convexity <> 'concave'
                                          AND [(one)-[:SUBJECT_OF]->(put) | one] = [target]))
           AND [(put)-[:HAS_OBJECT]->(one) | one] = [thing])
// @condition the upper one is tilted meanwhile
UNWIND [tilt IN others WHERE tilt.relation = 'tilted'
        AND tilt.start_s + 0.25 < evidence.end_s AND evidence.start_s + 0.25 < tilt.end_s
        AND [(one)-[:SUBJECT_OF]->(tilt) | one] = [thing]] AS tilt
WITH thing, target, evidence, tilt,
     CASE WHEN target.convexity = 'concave' OR tilt.confidence < 0.75 THEN tilt.confidence ELSE 0.75 END AS sure
RETURN thing.id AS entity, target.id AS target, [evidence.id, tilt.id] AS evidence, sure AS confidence,
       CASE WHEN tilt.start_frame > evidence.start_frame THEN tilt ELSE evidence END.start_frame AS start_frame,
       CASE WHEN tilt.end_frame < evidence.end_frame THEN tilt ELSE evidence END.end_frame AS end_frame
