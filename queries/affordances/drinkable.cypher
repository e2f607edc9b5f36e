// A vessel was tilted at a head, or an open one stayed there: the hand often hides the tilt of a sip.
// @needs near
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(vessel)<-[:HAS_OBJECT]-(evidence {relation: 'near'})
// At head height no camera sees into a cup, so whatever stands tall and is no stick may be a vessel.
WHERE (vessel.convexity = 'concave' OR (vessel.size[2] > 1.15 * vessel.size[0] AND vessel.size[1] > 0.04))
WITH vessel, evidence, [(evidence)<-[:INCLUDES]-()-[:INCLUDES]->(tilt {relation: 'tilted'}) | tilt] AS tilts
UNWIND CASE WHEN vessel.convexity = 'concave' AND evidence.end_s - evidence.start_s > 1 THEN [evidence]
            ELSE [tilt IN tilts WHERE tilt.start_s + 0.25 < evidence.end_s AND evidence.start_s + 0.25 < tilt.end_s]
       END AS sip
RETURN vessel.id AS entity, evidence.id AS evidence, sip.confidence AS confidence
