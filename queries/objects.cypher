// What affords this? Objects across videos, with the time of the first evidence
// With a video, its objects also have what they showed in other videos, and `seen_in` says where.
// @param affordance: affordance - such as can-contain
// @param video: video = null - only the objects of the video with this name or id
// @param source: observed|predicted|user = null - only what is known in this way
// @param limit: count = null - how many to show, if not all
// @empty No stored video shows this affordance.
CYPHER 5
MATCH (affordance:Affkg {id: 'affordance:' + $affordance})
USING INDEX SEEK affordance:Affkg(id)
WITH affordance,
     COLLECT { MATCH (affordance)<-[:DOES_NOT_AFFORD]-()-[:SAME_AS*0..]-(same:Affkg) RETURN DISTINCT same } AS denied
CALL (affordance) {
  WITH affordance WHERE $video IS NULL
  MATCH (affordance)<-[affords:AFFORDS]-(object)
  // An entity's id starts with its video's, which is quicker to seek once than to reach from each entity.
  WITH split(toStringOrNull(object.id), '/')[0] AS home, collect(affords) AS links
  MATCH (video:Affkg {id: home})
  USING INDEX SEEK video:Affkg(id)
  // With only the videos to sort first, rows are on their way while later ones are made.
  WITH video, links ORDER BY video.name, video.id
  CALL (links) {
    UNWIND links AS affords
    WITH affords, startNode(affords) AS object WHERE object:Affkg
    RETURN object, affords ORDER BY object.id, affords.source
  }
  RETURN object, video, affords, null AS seen_in
  UNION ALL
  MATCH (video:Affkg)
  USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
  WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
  UNWIND [(video)-[:HAS_ENTITY]->(object:Affkg) | object] AS object
  MATCH (object)-[:SAME_AS*0..]-(same:Affkg)
  WITH DISTINCT affordance, video, object, same
  UNWIND [(same)-[link:AFFORDS]->(to) WHERE to = affordance | link] AS link
  WITH video, object, same, link ORDER BY same <> object, link.confidence DESC, same.id
  WITH video, object, link.source AS source, collect(link)[0] AS affords, collect(same)[0] AS same
  RETURN object, video, affords, CASE WHEN same <> object THEN [(home:Affkg)-[:HAS_ENTITY]->(same) | home.name][0] END AS seen_in
  ORDER BY video.name, object.id, affords.source
}
WITH object, video, affords, seen_in
WHERE NOT object IN denied AND ($source IS NULL OR affords.source = $source)
RETURN object.name AS object, video.name AS video, affords.start_s AS start_s, affords.end_s AS end_s,
       size(affords.evidence) AS times, affords.source AS source, object.id AS id, affords.confidence AS confidence, seen_in,
       object.category AS category
LIMIT coalesce(toInteger($limit), 1000000000)
