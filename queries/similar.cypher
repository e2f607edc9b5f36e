// Which interactions are most like this object's? By the cosine of their embeddings
// An object is compared by its most telling interactions, such as a pour, and not by resting on a table.
// @param object: object - an object's name, id or category, or a graphlet's id
// @param video: video = null - the video that it is in, by name or id
// @param elsewhere: boolean = false - only interactions in other videos
// @param all: boolean = false - compare all of the object's interactions
// @param limit: count = 10 - how many interactions to show
// @empty Run `affkg learn` after ingesting. `affkg query entities --video NAME` lists a video's objects.
CYPHER 5
CALL () {
// @include objects
  // Only the default preset measures salience. What it does with another object says more than how it is held.
  WITH object, [(object)<-[:ABOUT]-(graphlet:Affkg)-[:HAS_SHAPE]->(shape) | [graphlet, shape,
                shape.salience * CASE [(graphlet)-[:PARTNER]->(partner) | partner.kind][0] WHEN 'object' THEN 2 ELSE 1 END]] AS pairs
  WITH object, pairs, reduce(most = 0.0, pair IN pairs | CASE WHEN pair[2] > most THEN pair[2] ELSE most END) AS most
  UNWIND pairs AS pair
  RETURN object, pair[0] AS graphlet, CASE WHEN $all OR coalesce(pair[2], most) >= 0.9 * most THEN pair[1] END AS shape
  UNION ALL
  MATCH (graphlet:Affkg)
  USING INDEX SEEK graphlet:Affkg(id) USING INDEX SEEK graphlet:Affkg(name)
  WHERE graphlet.id = $object OR graphlet.name = $object
  UNWIND [(graphlet)-[:ABOUT]->(object) | object] AS object
  WITH object, graphlet
  WHERE $video IS NULL OR any(home IN [(home:Affkg)-[:HAS_ENTITY]->(object) | home] WHERE $video IN [home.id, home.name])
  RETURN object, graphlet, [(graphlet)-[:HAS_SHAPE]->(shape) | shape][0] AS shape
}
WITH * ORDER BY shape.salience DESC, shape.id
WITH collect(DISTINCT graphlet) AS graphlets, collect(DISTINCT object) AS objects, collect(DISTINCT shape) AS shapes
// A category can mean thousands of objects, and each shape costs a search.
WITH [shape IN shapes WHERE shape.vector IS NOT NULL][..50] AS shapes, CASE WHEN $elsewhere THEN COLLECT {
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
       other.start_s AS start_s, other.end_s AS end_s, near.summary AS what, other.id AS graphlet,
       object.category AS category
ORDER BY similarity DESC, graphlet
