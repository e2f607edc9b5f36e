// What has been inside or on top of what?
// @param object: object = null - only where this object is the one or the other, in all videos of it
// @param video: video = null - only in this video; with an object, the video that it is in
// @param relation: inside|on = null - only this one of the two
// @param limit: count = 100 - how many to show
// @empty Nothing like that was seen inside or on top of anything.
CYPHER 5
CALL () {
  // @include objects
  MATCH (object)-[:SAME_AS*0..]-(same:Affkg)
  WITH DISTINCT same
  WITH [(home:Affkg)-[:HAS_ENTITY]->(same) | home][0] AS video, collect(same) AS wanted
  RETURN video, wanted ORDER BY video.name, video.id
  UNION ALL
  MATCH (video:Affkg)
  USING INDEX SEEK video:Affkg(id) USING INDEX SEEK video:Affkg(name)
  WHERE (video.id = $video OR video.name = $video) AND 'Video' IN labels(video) AND $object IS NULL
  RETURN video, null AS wanted ORDER BY video.id
  UNION ALL
  // Only videos have a fingerprint, and this index has them in order of name.
  MATCH (video:Affkg)
  USING INDEX SEEK video:Affkg(name, fingerprint)
  WHERE video.name >= CASE WHEN coalesce($video, $object) IS NULL THEN '' END AND video.fingerprint IS NOT NULL
  RETURN video, null AS wanted ORDER BY video.name, video.id
}
CALL (video, wanted) {
  UNWIND coalesce(wanted, [(video)-[:HAS_ENTITY]->(entity:Affkg) | entity]) AS entity
  MATCH (entity)-[:SUBJECT_OF|HAS_OBJECT]-(episode)
  WHERE episode.calculus = 'DiSR'
  WITH DISTINCT episode, {Cont: 'inside', Sup: 'on'}[episode.relation] AS relation
  WHERE relation = coalesce($relation, relation)
  MATCH (place)-[:SUBJECT_OF]->(episode)-[:HAS_OBJECT]->(object)
  RETURN object, relation, place, episode ORDER BY episode.start_frame, object.id, place.id
}
RETURN object.name AS object, relation, place.name AS place, video.name AS video,
       episode.start_s AS start_s, episode.end_s AS end_s, object.id AS id, place.id AS place_id,
       coalesce(episode.confidence, 1.0) AS confidence, object.category AS category,
       place.category AS place_category
LIMIT toInteger($limit)
