// Which objects have several affordances? Those with the most come first
// One physical object has one row, however many videos it is in. Predicted affordances are shown but not counted.
// @param least: count = 2 - the fewest affordances that count as several
// @param video: video = null - only the objects of the video with this name or id
// @param limit: count = 100 - how many to show
// @empty No object has that many affordances.
CYPHER 5
CALL () {
  MATCH (video:Affkg)
  USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
  WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
  UNWIND [(video)-[:HAS_ENTITY]->(object:Affkg) | object] AS object
  RETURN object
  UNION
  // In all videos, a quick count picks the best. It reads links by their type, which is cheaper than by entity.
  CALL () {
    MATCH (affordance:Affkg)
    USING INDEX SEEK affordance:Affkg(id)
    WHERE affordance.id STARTS WITH CASE WHEN $video IS NULL THEN 'affordance:' END
    MATCH (affordance)<-[link:AFFORDS]-(same)
    WHERE link.source <> 'predicted'
    RETURN same, affordance, null AS first
    UNION ALL
    UNWIND CASE WHEN $video IS NULL THEN [1] ELSE [] END AS once
    MATCH ()-[link:SAME_AS]->()
    WITH link WHERE 'Affkg' IN labels(endNode(link))
    UNWIND [startNode(link), endNode(link)] AS first
    WITH first, max(first = startNode(link)) AS is_later WHERE NOT is_later
    MATCH (first)<-[:SAME_AS*1..]-(same)
    WITH DISTINCT first, same
    RETURN same, null AS affordance, first
  }
  WITH same, collect(affordance) AS shown, min(first) AS first
  UNWIND shown AS affordance
  WITH coalesce(first, same) AS object, count(DISTINCT affordance) AS uses
  WHERE uses >= $least AND 'Affkg' IN labels(object)
  WITH object ORDER BY uses DESC, object.id
  // It ignores denials, each of which may cost one object its place.
  WITH collect(object)[..toInteger($limit) + COUNT { ()-[:DOES_NOT_AFFORD]->() }] AS best
  UNWIND best AS object
  RETURN object
}
WITH object, COLLECT { MATCH (object)-[:SAME_AS*0..]-(same:Affkg) WITH DISTINCT same RETURN same ORDER BY same } AS sightings
ORDER BY object.id
WITH sightings, collect(object)[0] AS object
CALL (sightings) {
  UNWIND sightings AS same
  UNWIND [(same)-[link:AFFORDS|DOES_NOT_AFFORD]->() | link] AS link
  WITH endNode(link) AS affordance, collect(DISTINCT CASE type(link) WHEN 'AFFORDS' THEN link.source ELSE 'denied' END) AS sources
  WHERE NOT 'denied' IN sources
  WITH affordance.name AS name, sources ORDER BY name
  RETURN count(CASE WHEN 'observed' IN sources OR 'user' IN sources THEN 1 END) AS uses,
         collect(CASE WHEN 'observed' IN sources THEN name END) AS observed,
         collect(CASE WHEN 'user' IN sources THEN name END) AS user,
         collect(CASE WHEN 'predicted' IN sources THEN name END) AS predicted
}
WITH * WHERE uses >= $least
WITH * ORDER BY uses DESC, object.id LIMIT toInteger($limit)
RETURN object.name AS object, [(home:Affkg)-[:HAS_ENTITY]->(object) | home.name][0] AS video,
       uses AS affordances, observed, user, predicted, size(sightings) AS sightings, object.id AS id,
       object.category AS category
