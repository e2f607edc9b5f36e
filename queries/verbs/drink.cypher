// A vessel was tilted at a head, or an open one stayed there: the hand often hides the tilt of a sip.
// Without depth nothing tells a cup from a phone, so whatever stays there is a doubtful drink.
// @says drinks from {object}
// @needs near
// @condition it is carried to a head
MATCH (video:Affkg {id: $video})
USING INDEX SEEK video:Affkg(id)
WITH video LIMIT 1
MATCH (video)-[:HAS_ENTITY]->(thing)<-[:HAS_OBJECT]-(evidence {relation: 'near'})
WITH thing, evidence, thing.convexity IS NULL AND thing.size IS NULL AS shapeless
// At head height no camera sees into a cup, so whatever stands tall and is no stick may be a vessel.
// @condition it is a vessel: open, or tall and no stick
WHERE shapeless OR thing.convexity = 'concave' OR (thing.size[2] > 1.15 * sqrt(thing.size[0] * thing.size[1]) AND thing.size[1] > 0.04)
WITH thing, evidence, shapeless,
     [(evidence)<-[:INCLUDES]-()-[:INCLUDES]->(tilt {relation: 'tilted'}) | tilt] AS tilts
// @condition it is tilted there, or is open and stays for a second
UNWIND CASE WHEN (shapeless OR thing.convexity = 'concave') AND evidence.end_s - evidence.start_s > 1 THEN [evidence]
            ELSE [tilt IN tilts WHERE tilt.start_s + 0.25 < evidence.end_s AND evidence.start_s + 0.25 < tilt.end_s]
       END AS sip
WITH thing, evidence, CASE WHEN shapeless THEN 0.6 ELSE sip.confidence END AS sure
RETURN thing.id AS entity, evidence.id AS evidence, sure AS confidence
