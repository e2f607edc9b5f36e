// The interactions most like an object's, by the cosine of their embeddings
// @param object: text - an object's name or id, or a graphlet's id
// @param video: text = null - only the object in the video with this name or id
// @param limit: count = 10 - how many interactions to show
// @empty Run `affkg learn` after ingesting. `affkg query entities --video NAME` lists a video's objects.
MATCH (start:Affkg)
WHERE start.id = $object OR start.name = $object
MATCH (start)<-[:ABOUT*0..1]-(own:Affkg:Graphlet)
WITH DISTINCT own
MATCH (own)-[:ABOUT]->(object)<-[:HAS_ENTITY]-(video:Affkg)
WHERE $video IS NULL OR $video IN [video.id, video.name]
WITH collect(own) AS owns
CALL {
  WITH owns
  UNWIND owns AS own
  MATCH (own)-[:HAS_SHAPE]->(shape)
  WHERE shape.vector IS NOT NULL
  WITH collect(DISTINCT shape) AS shapes
  UNWIND shapes AS shape
  // Ask for enough to pass over the object's own shapes, and more, since the search is approximate.
  CALL db.index.vector.queryNodes('affkg_shapes', $limit + size(shapes) + 30, shape.vector)
  YIELD node AS near
  RETURN near, max(2 * vector.similarity.cosine(shape.vector, near.vector) - 1) AS similarity
}
CALL {
  WITH owns, near
  MATCH (near)<-[:HAS_SHAPE]-(other)
  WHERE NOT other IN owns
  RETURN other LIMIT $limit
}
WITH near, other, round(similarity, 4) AS similarity
ORDER BY similarity DESC, other.id LIMIT $limit
MATCH (video:Affkg)-[:HAS_ENTITY]->(object)<-[:ABOUT]-(other)-[:PARTNER]->(partner)
RETURN similarity, object.name AS object, partner.name AS partner, video.name AS video,
       other.start_s AS start_s, other.end_s AS end_s, near.summary AS what, other.id AS graphlet
ORDER BY similarity DESC, graphlet
