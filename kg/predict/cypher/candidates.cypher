// For each of these objects, those in other videos that look most like it, with the first of their kin.
MATCH (video:Video)
WITH count(video) AS videos
UNWIND $ids AS id
MATCH (object:Affkg {id: id})
WHERE object.kind = 'object' AND NOT (object)-[:SAME_AS]->(:Affkg)
WITH videos, object {.id, .size, .palette, .colour} AS own, object.appearance AS look, split(id, '/')[0] + '/' AS home
WHERE look IS NOT NULL
RETURN videos, own, COLLECT {
  CALL db.index.vector.queryNodes('affkg_appearances', $count, look) YIELD node AS other, score
  // The index's score is of rounded vectors, so it only spares reading those that are plainly too far.
  WHERE 2 * score - 1 >= $least - 0.1 AND other.kind = 'object'
    AND NOT other.id STARTS WITH home AND NOT other.id STARTS WITH $leaving
  WITH other, 2 * vector.similarity.cosine(look, other.appearance) - 1 AS cosine
  WHERE cosine >= $least
  RETURN other {.id, .size, .palette, .colour, cosine: cosine,
                first: [(other)-[:SAME_AS*0..]->(first) WHERE NOT (first)-[:SAME_AS]->(:Affkg) | first.id][0]}
} AS others
