// The stored objects that look most like each vector. The search is approximate, so it asks for more.
UNWIND range(0, size($vectors) - 1) AS place
CALL (place) {
  CALL db.index.vector.queryNodes('affkg_appearances', $count + 20, $vectors[place]) YIELD node AS object
  WITH object, round(2 * vector.similarity.cosine($vectors[place], object.appearance) - 1, 3) AS similarity
  WHERE object.kind = 'object'
  RETURN object, similarity ORDER BY similarity DESC, object.id LIMIT $count
}
MATCH (video:Affkg)-[:HAS_ENTITY]->(object)
RETURN place, object.name AS object, video.name AS video, similarity, object.id AS id,
       [(object)-[link:AFFORDS]->(use:Affkg)
        WHERE link.source <> 'predicted' AND NOT (object)-[:DOES_NOT_AFFORD]->(use) | use.name] AS affordances
ORDER BY place, similarity DESC, id
