// Which interactions are most like this object's? By the cosine of their embeddings
// @param object: object - an object's name or id, or a graphlet's id
// @param video: video = null - the video that it is in, by name or id
// @param elsewhere: boolean = false - only interactions in other videos
// @param limit: count = 10 - how many interactions to show
// @empty Run `affkg learn` after ingesting. `affkg query entities --video NAME` lists a video's objects.
CYPHER 5
MATCH (named:Affkg)
USING INDEX SEEK named:Affkg(id) USING INDEX SEEK named:Affkg(name)
WHERE (named.id = coalesce($video, $object) OR named.name = coalesce($video, $object))
  AND (named:Video XOR $video IS NULL)
UNWIND [(named)-[:HAS_ENTITY]->(entity:Affkg) | entity] + [(named)-[:ABOUT]->(entity) | entity] + named AS object
UNWIND [(object)<-[:ABOUT]-(graphlet:Affkg) WHERE $object IN [object.id, object.name, graphlet.id, graphlet.name] | graphlet] AS graphlet
WITH collect(DISTINCT graphlet) AS graphlets, collect(DISTINCT object) AS objects,
     collect(DISTINCT [(graphlet)-[:HAS_SHAPE]->(shape) | shape][0]) AS shapes
WITH [shape IN shapes WHERE shape.vector IS NOT NULL] AS shapes, CASE WHEN $elsewhere THEN COLLECT {
  UNWIND objects AS object
  UNWIND [(home:Affkg)-[:HAS_ENTITY]->(object) | home] AS home
  WITH DISTINCT home
  UNWIND [(home)-[:HAS_ENTITY]->()<-[:ABOUT]-(graphlet) | graphlet] AS graphlet
  RETURN graphlet
} ELSE graphlets END AS skipped
CALL (shapes, skipped) {
  UNWIND shapes AS near
  RETURN near, 1.0 AS similarity ORDER BY near.id
  UNION ALL
  // The search runs only if the object's own shapes have too few other graphlets.
  WITH shapes, COUNT {
    UNWIND skipped AS graphlet MATCH (graphlet)-[:HAS_SHAPE]->(shape) RETURN DISTINCT shape
  } AS passed
  UNWIND shapes AS shape
  // Ask for enough to pass over the skipped shapes, and more, since the search is approximate.
  CALL db.index.vector.queryNodes('affkg_shapes', toInteger($limit) + passed + 300, shape.vector)
  YIELD node AS near
  WITH shapes, shape, near WHERE NOT near IN shapes
  WITH near, max(2 * vector.similarity.cosine(shape.vector, near.vector) - 1) AS similarity
  RETURN near, round(similarity, 4) AS similarity ORDER BY similarity DESC, near.id
}
MATCH (near)<-[:HAS_SHAPE]-(other)
WHERE NOT other IN skipped
WITH near, other, similarity LIMIT toInteger($limit)
WITH *, [(other)-[:ABOUT]->(object) | object][0] AS object
RETURN similarity, object.name AS object, [(other)-[:PARTNER]->(partner) | partner.name][0] AS partner,
       [(home:Affkg)-[:HAS_ENTITY]->(object) | home.name][0] AS video,
       other.start_s AS start_s, other.end_s AS end_s, near.summary AS what, other.id AS graphlet
ORDER BY similarity DESC, graphlet
