// A video's objects, surfaces and body parts, with their affordances
// `affordances` were observed in this video, and `elsewhere` only in other videos of the same physical object.
// @param video: video - a video's name or id
// @empty `affkg query videos` lists the videos.
CYPHER 5
MATCH (video:Affkg)
USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video)
UNWIND [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity] AS entity
CALL (entity) {
  MATCH (entity)-[:SAME_AS*0..]-(same:Affkg)
  WITH DISTINCT entity, same
  UNWIND [(same)-[link:AFFORDS|DOES_NOT_AFFORD]->() | link] AS link
  WITH endNode(link) AS affordance, collect(DISTINCT CASE
    WHEN type(link) = 'DOES_NOT_AFFORD' THEN 'denied'
    WHEN link.source = 'observed' AND same <> entity THEN 'elsewhere'
    ELSE link.source
  END) AS sources
  WHERE affordance:Affkg AND NOT 'denied' IN sources
  WITH affordance.name AS name, sources ORDER BY name
  RETURN collect(CASE WHEN 'observed' IN sources THEN name END) AS observed,
         collect(CASE WHEN 'elsewhere' IN sources AND NOT 'observed' IN sources THEN name END) AS elsewhere,
         collect(CASE WHEN 'user' IN sources THEN name END) AS user,
         collect(CASE WHEN 'predicted' IN sources THEN name END) AS predicted
}
RETURN entity.name AS entity, entity.kind AS kind, entity.convexity AS convexity, observed AS affordances,
       entity.first_frame AS first_frame, entity.box AS box, entity.id AS id, elsewhere, user, predicted,
       [(entity)-[:PART_OF]->(whole:Affkg) | whole.name][0] AS part_of, entity.category AS category,
       entity.category_confidence AS category_confidence
ORDER BY id
