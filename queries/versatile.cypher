// Which objects have several affordances? Those with the most come first
// One physical object has one row, however many videos it is in. Predicted affordances are shown but not counted.
// @param least: count = 2 - the fewest affordances that count as several
// @param video: video = null - only the objects of the video with this name or id
// @param limit: count = 100 - how many to show
// @empty No object has that many affordances.
CALL {
  MATCH (video:Affkg)
  USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
  WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
  UNWIND [(video)-[:HAS_ENTITY]->(object:Affkg) | object] AS object
  RETURN object
  UNION
  // The best of the objects whose own links say everything.
  MATCH (affordance:Affkg)
  USING INDEX SEEK affordance:Affkg(id)
  WHERE affordance.id STARTS WITH CASE WHEN $video IS NULL THEN 'affordance:' END
  MATCH (affordance)<-[link:AFFORDS]-(object)
  WHERE link.source <> 'predicted'
  WITH object, count(DISTINCT affordance) AS uses
  WHERE uses >= $least
  WITH object ORDER BY uses DESC, object.id
  WITH object WHERE object:Affkg AND COUNT { (object)-[:SAME_AS]-() } + COUNT { (object)-[:DOES_NOT_AFFORD]->() } = 0
  RETURN object LIMIT toInteger($limit)
  UNION
  // The others: each chain of sightings from its end, and what the user has corrected.
  UNWIND CASE WHEN $video IS NULL THEN [1] ELSE [] END AS once
  MATCH ()-[link:SAME_AS|DOES_NOT_AFFORD]->()
  UNWIND [startNode(link), endNode(link)] AS object
  WITH DISTINCT object
  WHERE 'Entity' IN labels(object) AND 'Affkg' IN labels(object)
    AND [(object)-[:SAME_AS]->(next) WHERE 'Affkg' IN labels(next) | next] = []
  RETURN object
}
WITH object, COLLECT { MATCH (object)-[:SAME_AS*0..]-(same:Affkg) WITH DISTINCT same RETURN same ORDER BY same.id } AS sightings
ORDER BY object.id
WITH sightings, collect(object)[0] AS object
CALL {
  WITH sightings
  UNWIND sightings AS same
  MATCH (same)-[link:AFFORDS|DOES_NOT_AFFORD]->(affordance)
  WITH affordance.name AS name, collect(CASE type(link) WHEN 'AFFORDS' THEN link.source ELSE 'denied' END) AS sources
  ORDER BY name
  WHERE NOT 'denied' IN sources
  RETURN count(CASE WHEN 'observed' IN sources OR 'user' IN sources THEN 1 END) AS uses,
         collect(CASE WHEN 'observed' IN sources THEN name END) AS observed,
         collect(CASE WHEN 'user' IN sources THEN name END) AS user,
         collect(CASE WHEN 'predicted' IN sources THEN name END) AS predicted
}
WITH * WHERE uses >= $least
WITH * ORDER BY uses DESC, object.id LIMIT toInteger($limit)
RETURN object.name AS object, [(home:Affkg)-[:HAS_ENTITY]->(object) | home.name][0] AS video,
       uses AS affordances, observed, user, predicted, size(sightings) AS sightings, object.id AS id
